// Package extract finds what is worth keeping in a conversation: by cues in its
// wording, or by a model. It only suggests claims, and knows nothing of the store.
package extract

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"kith/node/capture"
	"kith/ontology"
)

// A Claim is one suggestion.
type Claim struct {
	Text, Why string
	Kind      ontology.Kind
	Turn      int // index of the turn that it rests on

	// Repeats and Replaces count from 1 into the known items that a model was shown; 0 is none.
	Repeats, Replaces int
}

const (
	minWords = 4
	maxClaim = 600 // bytes
)

type cue struct {
	kind    ontology.Kind
	by      string // the only speaker from whom it counts, if any
	last    bool   // counts only in the last answer: earlier, the work may since have been done
	pattern *regexp.Regexp
}

// cues are English, and few: each false claim costs a person's time in the inbox.
var cues = sync.OnceValue(func() []cue {
	words := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`\b(?:` + pattern + `)(?:\W|$)`) }
	return []cue{
		{ontology.Task, capture.Assistant, false, words(`^(?:todo|follow-up):|` +
			`(?:i|we)(?:'ll| will|'ve| have)? (?:leave|left|defer|deferred|postponed?|skip|skipped|put off) .*(?:for now|for later|until later|follow-up|separate (?:pr|change|session))|` +
			`(?:i|we)(?:'ll| will) (?:come back to|revisit) .*later|(?:i|we)(?:'ve| have)? (?:deferred|postponed|put off)`)},
		{ontology.Task, capture.Assistant, true, words(`(?:i|we) (?:haven't|have not|didn't|did not) (?:yet|.* yet)|` +
			`still (?:needs?|has|have) to be|remains? to be (?:done|written|tested|fixed)|(?:is|are) not (?:yet )?implemented`)},
		{ontology.Preference, capture.User, false, words(`(?:i|we) (?:always |much |strongly )?prefer|^(?:please )?(?:always|never) \w+ \w+|from now on|going forward`)},
		{ontology.Fact, capture.User, false, words(`^(?:please )?(?:remember|keep in mind|bear in mind)(?: that|:)|for future reference`)},
		{ontology.Decision, "", false, words(`(?:i|we)(?:'ve| have)? (?:decided|agreed to|agreed that|settled on)|(?:i|we) chose .* (?:over|because)|` +
			`let's go with|we(?:'re| are) going with|^decision:`)},
		{ontology.DeadEnd, "", false, words(`(?:i|we) tried .*(?:but|failed)|(?:is|was) a dead end|(?:didn't|did not|doesn't|does not|won't) work,? (?:because|since)`)},
		{ontology.Lesson, "", false, words(`root cause(?: of .*)?(?: is| was|:)|turn(?:s|ed) out|the fix (?:is|was)|(?:is|was|were|are) caused by|^lessons?(?: learned)?:`)},
	}
})

var (
	unsure = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\?\W*$|\b(?:if|whether|unless|maybe|perhaps|might|let me|never mind)\b`)
	})
	leaning  = []string{"it", "it's", "this", "that", "that's", "they", "these", "those", "so", "but"}
	leftOver = []string{"remaining work", "still to do", "left to do", "not done", "not done yet", "follow-ups", "deferred", "todo", "next steps"}
)

// Cues returns the sentences of one conversation that announce a decision, a
// preference, a lesson or a dead end, and as tasks the work that the agent put off.
func Cues(turns []capture.Passage) []Claim {
	lastPrompt := -1
	for i, turn := range turns {
		if turn.Speaker == capture.User {
			lastPrompt = i
		}
	}
	var claims []Claim
	for i, turn := range turns {
		// Only the answer's end is a summary: before it the agent says what it is about to do.
		last := i > lastPrompt && (i == len(turns)-1 || turn.Place == turns[len(turns)-1].Place && turn.Place != "")
		claims = append(claims, inTurn(turn, i, last)...)
	}
	return claims
}

func inTurn(turn capture.Passage, index int, last bool) []Claim {
	var claims []Claim
	add := func(kind ontology.Kind, text string) {
		if len(strings.Fields(text)) >= minWords && len(text) <= maxClaim {
			claims = append(claims, Claim{Text: text, Kind: kind, Turn: index})
		}
	}
	fenced, listing := false, false
	for line := range strings.Lines(turn.Text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		if fenced || line == "" || line[0] == '>' {
			continue
		}
		text, bullet := withoutBullet(strings.ReplaceAll(line, "**", ""))
		if listing && bullet {
			if !strings.HasPrefix(text, "[x]") {
				add(ontology.Task, strings.TrimPrefix(text, "[ ] "))
			}
			continue
		}
		listing = last && turn.Speaker == capture.Assistant && slices.Contains(leftOver, strings.ToLower(strings.Trim(text, "#: ")))
		before := ""
		for sentence := range capture.Sentences(text) {
			sentence = strings.TrimSpace(sentence)
			lower := strings.ToLower(strings.ReplaceAll(sentence, "’", "'"))
			if kind := kindOf(lower, turn.Speaker, last); kind != "" {
				if first, _, _ := strings.Cut(lower, " "); slices.Contains(leaning, first) {
					sentence = strings.TrimSpace(before + " " + sentence)
				}
				add(kind, sentence)
			}
			before = sentence
		}
	}
	return claims
}

func withoutBullet(line string) (string, bool) {
	mark, rest, _ := strings.Cut(line, " ")
	if ending := strings.TrimLeft(mark, "0123456789"); mark == "-" || mark == "*" || ending != mark && (ending == "." || ending == ")") {
		return rest, true
	}
	return line, false
}

func kindOf(sentence, speaker string, last bool) ontology.Kind {
	if speaker != capture.Assistant {
		speaker = capture.User // a person, by whatever name
	}
	for _, c := range cues() {
		if (c.by == "" || c.by == speaker) && (last || !c.last) && c.pattern.MatchString(sentence) && !unsure().MatchString(sentence) {
			return c.kind
		}
	}
	return ""
}
