package recall

import "slices"

// Terms returns the terms by which a text is found, sorted, without the words that say little.
func Terms(text string) []string {
	var terms []string
	for _, t := range tokensOf(text) {
		if !t.stop && !t.extra {
			terms = append(terms, t.term)
		}
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// TimeWord reports whether a lower-case word places something in time.
func TimeWord(word string) bool { return timeWords()[word] }
