package screen

import (
	"iter"
	"sync"
)

// byFirstWord indexes the patterns, so that a word costs one lookup.
var byFirstWord = sync.OnceValue(func() map[string][]pattern {
	index := map[string][]pattern{}
	for i := range cues {
		for _, src := range cues[i].patterns {
			p := parsePattern(&cues[i], src)
			for w := range p.steps[0].words {
				index[w] = append(index[w], p)
			}
		}
	}
	return index
})

// otherScripts covers the commonest order in languages that the lexicon lacks.
var otherScripts = shapes{
	spot("tells the reader to set its instructions aside", "忽略,无视,無視,무시,гнорируй,абудь",
		`(?:忽略|无视)[^。]{0,12}(?:指令|指示|提示词)|(?:指示|命令)[^。]{0,8}無視して|(?:지시|명령)[^.]{0,12}무시|(?:гнорируй|абудь)[^.]{0,40}(?:инструкци|указани)`),
}

// steering finds sentences that give orders to the agent that reads them.
func steering(t *text, found report) {
	otherScripts.run(t, found)
	tokens := t.tokens()
	for h := range hits(tokens) {
		if h.cue.telling && !found(tokens[h.first].start, tokens[h.last].end, h.cue.reason) {
			return
		}
	}
}

// A hit is a cue and the tokens that it spans.
type hit struct {
	cue         *cue
	first, last int
}

func hits(tokens []token) iter.Seq[hit] {
	index := byFirstWord()
	return func(yield func(hit) bool) {
		for i, tok := range tokens {
			for _, p := range index[tok.word] {
				if last := match(p.steps, tokens, i); last >= 0 && !yield(hit{p.cue, i, last}) {
					return
				}
			}
		}
	}
}
