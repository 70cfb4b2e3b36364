package dream

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"kith/sandbox"
)

// MaxConflicts is the most others that an item can be in conflict with. If more
// differ from it in one value, they are a series of records, and all are true.
const MaxConflicts = 2

// Conflict reports whether two texts are likely not both true, by their words.
func Conflict(a, b string) bool {
	if sandbox.NewStatement(a).Relate(sandbox.NewStatement(b)) != sandbox.Contradicts {
		return false
	}
	onlyA, onlyB := only(a, b), only(b, a)
	// "In March" and "in June" are two periods.
	if slices.ContainsFunc(onlyA, namesPeriod) && slices.ContainsFunc(onlyB, namesPeriod) {
		return false
	}
	// "Shard 1 has 4 nodes" and "shard 2 has 6 nodes" are two subjects.
	return min(numbers(onlyA), numbers(onlyB)) < 2
}

// only returns the words of a that b lacks.
func only(a, b string) []string {
	words := func(text string) (list []string) {
		for word := range strings.FieldsSeq(strings.ToLower(text)) {
			list = append(list, strings.TrimFunc(word, unicode.IsPunct))
		}
		return list
	}
	others := words(b)
	return slices.DeleteFunc(words(a), func(w string) bool { return slices.Contains(others, w) })
}

func namesPeriod(word string) bool {
	return slices.ContainsFunc([]string{"January", time.DateOnly}, func(layout string) bool {
		_, err := time.Parse(layout, word)
		return err == nil
	})
}

func numbers(words []string) (n int) {
	for _, w := range words {
		if strings.ContainsFunc(w, unicode.IsDigit) {
			n++
		}
	}
	return n
}
