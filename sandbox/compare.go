package sandbox

import (
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// A Relation is how two statements seem to stand to each other, judged by
// their words alone. It is a hint for a reviewer, and decides nothing.
type Relation int

// The relations.
const (
	Unrelated Relation = iota
	Agrees
	Contradicts
)

// A Statement is a text, reduced to what [Statement.Relate] compares.
type Statement struct {
	words, values []string // sorted sets; values are numbers and dates
	negated       bool
	// defines is set for "X is Y" and "X uses Y", which tend to have one answer.
	defines bool
}

func set(words string) map[string]bool {
	m := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		m[w] = true
	}
	return m
}

var (
	fillers   = set("a an the of to in on at by for with from and or that this it its we our be been was were has have do does did will should must can always now as")
	negations = set("not no never cannot without nor off disabled forbidden false")
	affirming = set("enabled allowed true longer")
	defining  = set("is are use uses")
	calendar  = set("monday tuesday wednesday thursday friday saturday sunday january february march april june july august september " +
		"october november december one two three four five six seven eight nine ten hourly daily nightly weekly monthly yearly")
)

// NewStatement reads a text.
func NewStatement(text string) Statement {
	var s Statement
	stemmer := snowballstem.NewEnv("")
	split := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' && r != '.' }
	for w := range strings.FieldsFuncSeq(strings.ToLower(strings.ReplaceAll(text, "’", "'")), split) {
		switch w = strings.Trim(w, "'."); {
		case w == "" || fillers[w] || affirming[w]:
		case negations[w] || strings.HasSuffix(w, "n't"):
			s.negated = !s.negated
		case defining[w]:
			s.defines = true
		case calendar[strings.TrimSuffix(w, "s")] || strings.ContainsFunc(w, unicode.IsDigit):
			s.values = append(s.values, strings.TrimSuffix(w, "s"))
		default:
			stemmer.SetCurrent(w)
			english.Stem(stemmer)
			s.words = append(s.words, stemmer.Current())
		}
	}
	slices.Sort(s.words)
	slices.Sort(s.values)
	s.words, s.values = slices.Compact(s.words), slices.Compact(s.values)
	return s
}

func common(a, b []string) (n int) {
	for _, w := range a {
		if _, ok := slices.BinarySearch(b, w); ok {
			n++
		}
	}
	return n
}

// Relate compares two statements. They contradict if they are on one subject
// and differ in a "not", a value, or the one word that gives the answer.
func (s Statement) Relate(o Statement) Relation {
	shared := common(s.words, o.words)
	onlyS, onlyO := len(s.words)-shared, len(o.words)-shared
	if shared == 0 || shared < onlyS+onlyO {
		return Unrelated
	}
	sameValues := common(s.values, o.values) == min(len(s.values), len(o.values))
	swapped := onlyS > 0 && onlyO > 0
	switch {
	case swapped && onlyS+onlyO == 2 && sameValues && s.negated == o.negated && s.defines && o.defines:
		return Contradicts
	case swapped && shared < 2*(onlyS+onlyO):
		return Unrelated
	case sameValues != (s.negated == o.negated):
		return Contradicts
	case sameValues && !swapped && len(s.values) == len(o.values) && shared >= 2*(onlyS+onlyO):
		return Agrees
	default:
		return Unrelated
	}
}
