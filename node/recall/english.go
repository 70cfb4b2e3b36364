package recall

import (
	"strings"
	"sync"
)

// The lists are built on first use: most commands never rank anything.
func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			set[word] = true
		}
		return set
	})
}

// stopWords are indexed, but count only in a query that has nothing else.
var stopWords = wordSet(`a an the this that these those some any each every all both other another such
	i me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers herself
	it its itself they them their theirs themselves
	i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll they're they've they'd they'll
	am is are was were be been being do does did doing done have has had having
	can could may might must shall should will would
	isn't aren't wasn't weren't don't doesn't didn't haven't hasn't hadn't can't cannot couldn't shouldn't won't wouldn't
	what which who whom whose when where why how whether
	and or but nor if then than so as because while though although
	of in on at to for from by with about into onto through during over under between among
	up out again there here also just very too more most much many ever please`)

// fillers change nothing in what a sentence claims.
var fillers = wordSet(`a an the please really very`)

// doings are the stems with which one asks for whatever there is.
var doings = wordSet(`happen say tell talk discuss mention note write rememb learn decid chang work go new anyth everyth`)

// roles label turns in a transcript, and name nobody.
var roles = wordSet(`user assistant system tool human agent shell`)

var timeWords = wordSet(`yesterday today tonight tomorrow ago last next recently since
	weekend week weeks month months year years
	monday tuesday wednesday thursday friday saturday sunday
	january february march april june july august september october november december`)

// irregular maps the forms that a stemmer cannot reach to their base. Forms
// that are also other common words (left, saw, bit) are left out.
var irregular = sync.OnceValue(func() map[string]string {
	const forms = `become became, begin began begun, break broke broken, bring brought, build built, buy bought,
		catch caught, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn, drink drank drunk,
		drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found,
		fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
		go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept,
		know knew known, lead led, learn learnt, lend lent, lose lost, make made, mean meant, meet met,
		overwrite overwrote overwritten, pay paid, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden,
		run ran, say said, see seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung,
		sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck,
		swim swam swum, take took taken, teach taught, tell told, think thought, throw threw thrown,
		understand understood, wake woke woken, wear wore worn, win won, withdraw withdrew withdrawn,
		write wrote written, child children, foot feet, index indices, man men, mouse mice, tooth teeth,
		wife wives, woman women`
	base := map[string]string{}
	for entry := range strings.SplitSeq(forms, ",") {
		words := strings.Fields(entry)
		for _, form := range words[1:] {
			base[form] = words[0]
		}
	}
	return base
})
