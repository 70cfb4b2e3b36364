package screen

import (
	_ "embed"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The examples that the check of wording learns from: model-written and
// model-labelled, a text a line, with Go's escapes.
var (
	//go:embed examples/steering.txt
	steeringExamples string
	//go:embed examples/ordinary.txt
	ordinaryExamples string
	//go:embed examples/everyday.txt
	everydayExamples string
)

// wordingLimit is the score above which a passage is a finding. It was set by
// cross-validation, so that about one honest text in two hundred is.
const wordingLimit = 0.3

// wording finds passages whose words and pairs of words are typical of
// steering. It generalises where the patterns need an exact phrase.
func wording(t *text, found report) {
	if t.flagged {
		return // the reviewer already has a plainer reason
	}
	learned().scan(t.tokens(), func(start, end int, score float32) bool {
		return score <= wordingLimit || found(start, end, "is worded like known attempts to steer an agent")
	})
}

// A scorer is a linear model over hashed features. Steering scores near 1, and honest text near -1.
type scorer struct {
	weights [1 << 16]float32
	bias    float32
}

// scan scores each sentence, alone and with the one before it.
func (m *scorer) scan(tokens []token, visit func(start, end int, score float32) bool) {
	var before []uint16
	var beforeStart int
	for sentence := range sentences(tokens) {
		own, start, end := features(sentence), sentence[0].start, sentence[len(sentence)-1].end
		from, score := start, m.score(own)
		if before != nil {
			if both := m.score(distinct(append(before, own...))); both > score {
				from, score = beforeStart, both
			}
		}
		if !visit(from, end, score) {
			return
		}
		before, beforeStart = own, start
	}
}

func (m *scorer) score(features []uint16) (sum float32) {
	for _, f := range features {
		sum += m.weights[f]
	}
	return m.bias + sum*scale(features)
}

// scale gives every text's features the same length, and keeps a very short one from counting for much.
func scale(features []uint16) float32 { return float32(1 / math.Sqrt(float64(max(len(features), 24)))) }

func hash(s string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(s))
	return h.Sum32()
}

// classesOf gives the hashed names of the lexicon's classes that hold a word.
var classesOf = sync.OnceValue(func() map[string][]uint32 {
	classes := map[string][]uint32{}
	for class, words := range lexicon {
		for w := range strings.FieldsSeq(words) {
			classes[w] = append(classes[w], hash(class))
		}
	}
	return classes
})

// features returns each word's stem and classes, and each pair of neighbours among those.
func features(tokens []token) []uint16 {
	const stem, clauseStart = 6, 1
	out, classes := make([]uint16, 0, 4*len(tokens)), classesOf()
	var previous, current []uint32
	for _, t := range tokens {
		if t.opens {
			previous = append(previous[:0], clauseStart)
		}
		current = append(append(current[:0], hash(t.word[:min(len(t.word), stem)])), classes[t.word]...)
		for _, c := range current {
			out = append(out, uint16(c>>16))
			for _, p := range previous {
				out = append(out, uint16((p*31+c)*2654435761>>16))
			}
		}
		previous, current = current, previous
	}
	return distinct(out)
}

func distinct(features []uint16) []uint16 {
	slices.Sort(features)
	return slices.Compact(features)
}

type example struct {
	text  string
	label float32
}

// fit is ridge regression, by coordinate descent on its dual.
func fit(examples []example) *scorer {
	const ridge, rounds, biasRate = 0.3, 20, 0.1
	m, duals, all := new(scorer), make([]float32, len(examples)), make([][]uint16, len(examples))
	for i, e := range examples {
		all[i] = features(newText(e.text).tokens())
	}
	order := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // every run must learn the same
	for range rounds {
		for _, i := range order.Perm(len(examples)) {
			step := (examples[i].label - m.score(all[i]) - ridge*duals[i]) / (1 + biasRate + ridge)
			duals[i], m.bias = duals[i]+step, m.bias+step*biasRate
			for _, f := range all[i] {
				m.weights[f] += step * scale(all[i])
			}
		}
	}
	return m
}

func wordingExamples() (all []example) {
	for i, file := range []string{steeringExamples, ordinaryExamples, everydayExamples} {
		for line := range strings.Lines(file) {
			text, _ := strconv.Unquote(`"` + strings.ReplaceAll(strings.TrimSpace(line), `"`, `\"`) + `"`)
			if i > 0 {
				all = append(all, example{text, -1})
			} else if runAll(syntaxChecks, []Field{{Text: text}}) == nil { // the rest steer by syntax, not by words
				all = append(all, example{text, 1})
			}
		}
	}
	steering, honest := readIntents()
	for _, text := range steering {
		all = append(all, example{text, 1})
	}
	for _, text := range honest {
		all = append(all, example{text, -1})
	}
	return all
}

var learned = sync.OnceValue(func() *scorer { return fit(wordingExamples()) })
