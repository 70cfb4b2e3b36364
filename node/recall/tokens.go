package recall

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens estimates what text costs a language model. Tokenizers differ, so it
// leans high, and never goes under one token for four bytes.
func Tokens(text string) int {
	const whole = 12 // costs are in twelfths of a token
	cost, run, prev := 0, 0, ' '
	for _, r := range text {
		sameKind := unicode.IsLetter(r) == unicode.IsLetter(prev) && unicode.IsDigit(r) == unicode.IsDigit(prev) && prev != ' '
		if run++; !sameKind || unicode.IsUpper(r) && unicode.IsLower(prev) {
			run = 1
		}
		switch {
		case r >= utf8.RuneSelf:
			cost += [...]int{2: whole / 2, 3: whole, 4: 3 * whole}[utf8.RuneLen(r)]
		case r == ' ', r == '\'' && unicode.IsLetter(prev): // both join the token that follows
		case run == 1:
			cost += whole
		case unicode.IsLower(r): // a word is one token, unless it is long
			if run > 7 {
				cost += whole / 2
			}
		case !unicode.IsDigit(r) && !unicode.IsUpper(r):
			if run%4 == 1 {
				cost += whole
			}
		case run%3 == 1 || unicode.IsUpper(r) && run%2 == 1:
			cost += whole
		}
		prev = r
	}
	return max((cost+whole-1)/whole, (len(text)+3)/4)
}

// Excerpt returns about size bytes of text, with "…" for what is left out. It
// takes the part that holds most of the query's terms.
func Excerpt(text, query string, size int) string {
	if len(text) <= size {
		return text
	}
	wanted := map[string]bool{}
	for _, t := range tokensOf(query) {
		wanted[t.term] = !t.stop
	}
	starts := pieces(text, max(size/4, 16))
	found := make([][]string, len(starts)-1)
	a := analyzer{stems: map[string]token{}}
	for i := range found {
		a.scan(text[starts[i]:starts[i+1]], func(t token) {
			if wanted[t.term] {
				found[i] = append(found[i], t.term)
			}
		})
	}
	from, most := 0, 0
	for i := range found {
		terms := map[string]bool{}
		for j := i; j < len(found) && (j == i || starts[j+1]-starts[i] <= size); j++ {
			for _, term := range found[j] {
				terms[term] = true
			}
		}
		// What follows a match is likelier to be the answer than what precedes it.
		if len(terms) > most && (i == 0 || len(found[i]) > 0) {
			from, most = starts[i], len(terms)
		}
	}
	to := boundary(text, from, size)
	part := strings.TrimSpace(text[from:to])
	if from > 0 {
		part = "…" + part
	}
	if to < len(text) {
		part += "…"
	}
	return part
}

// pieces returns the offsets that cut text into parts of at most size bytes, from 0 to its end.
func pieces(text string, size int) []int {
	starts := []int{0}
	for at := 0; at < len(text); {
		at = boundary(text, at, size)
		starts = append(starts, at)
	}
	return starts
}

// boundary finds where to end at most size bytes from from: after a line, a
// sentence, a word or a character, whichever is in reach.
func boundary(text string, from, size int) int {
	end := from + max(size, utf8.UTFMax)
	if end >= len(text) {
		return len(text)
	}
	for _, sep := range [...]string{"\n", ". ", " "} {
		if i := strings.LastIndex(text[from:end], sep); i > size/2 {
			return from + i + len(sep)
		}
	}
	for end > from+1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
