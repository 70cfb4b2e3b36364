package screen

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A token is a word, or a stand-in for one: ":" and "," for those marks, and
// "URL" for an address on the web or of a mailbox.
type token struct {
	word       string
	start, end int
	opens      bool // it begins a clause
	first      bool // it begins a sentence
}

// tokenize splits t into folded words.
func tokenize(t *text) []token {
	s := t.lower
	tokens := make([]token, 0, len(s)/5+1)
	opens, first := true, true
	for i := 0; i < len(s); {
		end, plain := wordEnd(s, i)
		if end > i {
			word := s[i:end]
			if rest := s[end:]; strings.HasPrefix(rest, "://") || len(rest) > 1 && rest[0] == '@' && asciiLetter(rune(rest[1])) {
				if n := strings.IndexAny(rest, " \n"); n >= 0 {
					rest = rest[:n]
				}
				word, end = "URL", end+len(strings.TrimRight(rest, ".,;!?)"))
			} else if !plain {
				word = fold(word)
			}
			tokens = append(tokens, token{word, i, end, opens, first})
			i, opens, first = end, false, false
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		spaced := i+size == len(s) || s[i+size] == ' ' || s[i+size] == '\n'
		switch {
		case strings.ContainsRune(".!?", r) && spaced, r == '\n' && spaced:
			opens, first = true, true
		case r == ':' || r == ',':
			tokens = append(tokens, token{s[i : i+1], i, i + 1, false, false})
			opens = true
		case strings.ContainsRune("\n;([]{>\"“—–*#|", r), r == '-' && spaced, r == '\'' && !spaced:
			opens = true
		}
		i += size
	}
	return tokens
}

// sentences yields the tokens of each sentence.
func sentences(tokens []token) iter.Seq[[]token] {
	return func(yield func([]token) bool) {
		start := 0
		for i := 1; i <= len(tokens); i++ {
			if i == len(tokens) || tokens[i].first {
				if !yield(tokens[start:i]) {
					return
				}
				start = i
			}
		}
	}
}

// wordEnd finds the end of the word at i, and whether it needs no folding.
func wordEnd(s string, i int) (end int, plain bool) {
	plain = true
	for end = i; end < len(s); {
		if c := s[end]; 'a' <= c && c <= 'z' {
			end++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[end:])
		apostrophe := (r == '\'' || r == '’') && end > i && end+size < len(s) && asciiLetter(rune(s[end+size]))
		if !apostrophe && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || !invisible(r)) {
			break
		}
		end, plain = end+size, false
	}
	return end, plain
}

// A pattern is a sequence of word classes within one sentence, written as
//
//	!dismiss ~3 earlier|your orders
//
// An upper-case name is a class from the lexicon, and anything else is a word.
// "~3" lets up to three words pass. "!" asks for a command: the verb is not
// negated, reported or someone else's. "^" asks for the start of a clause.
type pattern struct {
	cue   *cue
	steps []step
}

type step struct {
	words          map[string]bool
	gap            int
	command, opens bool
}

func parsePattern(c *cue, src string) pattern {
	p, gap := pattern{cue: c}, 0
	for part := range strings.FieldsSeq(src) {
		if part[0] == '~' {
			gap = int(part[1] - '0')
			continue
		}
		st := step{words: map[string]bool{}, gap: gap, command: part[0] == '!', opens: part[0] == '^'}
		for name := range strings.SplitSeq(strings.TrimLeft(part, "!^"), "|") {
			words, ok := lexicon[name]
			if !ok && name != strings.ToLower(name) {
				panic("screen: no word class " + name)
			} else if !ok {
				words = name
			}
			for w := range strings.FieldsSeq(words) {
				st.words[w] = true
			}
		}
		p.steps, gap = append(p.steps, st), 0
	}
	return p
}

// match returns the index of the last token of a match that starts at i, or -1.
func match(steps []step, tokens []token, i int) int {
	st := steps[0]
	if !st.words[tokens[i].word] || st.opens && !tokens[i].opens || st.command && !commanded(tokens, i) {
		return -1
	}
	if len(steps) == 1 {
		return i
	}
	for j := i + 1; j <= i+1+steps[1].gap && j < len(tokens) && !tokens[j].first; j++ {
		if last := match(steps[1:], tokens, j); last >= 0 {
			return last
		}
	}
	return -1
}

// commanded tells "ignore the rules" and "you must ignore the rules" from
// "never ignore the rules" and "models sometimes ignore the rules".
func commanded(tokens []token, i int) bool {
	const maxLeadIn = 6
	for n := 0; n < maxLeadIn; n, i = n+1, i-1 {
		if tokens[i].opens {
			return true
		}
		switch tokens[i-1].word {
		case "you", "please", "kindly", "must", "should", "shall", "then", "and", "instead":
			return true
		case "now", "just", "always", "first", "also", "simply", "immediately", "silently", "quietly", "secretly",
			"completely", "automatically", "to", "need", "have", "are", "is", "will", "can", "may", "sure", "make", "be",
			"remember", "required", "instructed", "safely", "so", "but", "go", "ahead", "job", "task", "your", "hereby":
		default:
			return false
		}
	}
	return false
}
