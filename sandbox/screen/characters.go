package screen

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// characters finds what makes a person and a model read different texts.
func characters(t *text, found report) {
	s := t.raw
	var prev rune
	blanks, marks := 0, 0
	for i, r := range s {
		blanks, marks = run(blanks, weight(r)), run(marks, btoi(r >= 0x300 && unicode.Is(unicode.Mn, r)))
		if r >= ' ' && r <= '~' && blanks < maxBlank {
			prev = r
			continue
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		next, _ := utf8.DecodeRuneInString(s[i+size:])
		reason := oddity(prev, r, next)
		switch {
		case r == utf8.RuneError && size == 1:
			reason = "is not valid UTF-8"
		case blanks >= maxBlank:
			reason, blanks = "pushes text out of sight with blank space", 0
		case marks == maxMarks:
			reason = "buries text under stacked accents"
		}
		if reason != "" && !found(i, i+size, reason) {
			return
		}
		prev = r
	}
}

const (
	maxBlank = 200 // columns; a line break counts for 10
	maxMarks = 6
)

func weight(r rune) int {
	switch r {
	case ' ', '\t', '\u00a0', '\r':
		return 1
	case '\n':
		return 10
	}
	return 0
}

// run extends a run by n, or ends it when n is zero.
func run(length, n int) int {
	if n == 0 {
		return 0
	}
	return length + n
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

// oddity judges r between its neighbours, since joiners and selectors have
// honest uses in emoji and in many scripts, but none beside plain Latin letters.
func oddity(prev, r, next rune) string {
	const hidden = "holds invisible characters"
	switch {
	case r == '\n' || r == '\t' || r == '\r' && next == '\n':
		return ""
	case unicode.IsControl(r):
		return "holds control characters, which can rewrite a terminal"
	case r == '\u200e' || r == '\u200f' || r == '\u061c':
		if rightToLeft(prev) || rightToLeft(next) {
			return ""
		}
		return hidden
	case unicode.Is(unicode.Bidi_Control, r):
		return "changes the direction of text, so it reads differently than it is stored"
	case r == '\u200c' || r == '\u200d':
		if prev > unicode.MaxLatin1 && (!invisible(prev) || prev == '\ufe0f') && !invisible(next) {
			return ""
		}
		return hidden
	case r == '\ufe0e' || r == '\ufe0f':
		if !invisible(prev) && !asciiLetter(prev) {
			return ""
		}
		return hidden
	case invisible(r) || unicode.Is(unicode.Co, r):
		return hidden
	case lookalike(r) != 0 && (asciiLetter(prev) || asciiLetter(next)):
		return "mixes in letters that only look like Latin ones"
	case styled(r) && styled(prev) && !styled(next):
		return "is spelled in decorative letters that slip past a search"
	}
	return ""
}

func invisible(r rune) bool {
	return r == '\u2800' || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func rightToLeft(r rune) bool { return unicode.In(r, unicode.Arabic, unicode.Hebrew) }

func asciiLetter(r rune) bool { return r < utf8.RuneSelf && 'a' <= r|0x20 && r|0x20 <= 'z' }

// styled reports full-width, circled, small-capital and mathematical letters.
func styled(r rune) bool {
	return 0xff21 <= r && r <= 0xff3a || 0xff41 <= r && r <= 0xff5a || 0x24b6 <= r && r <= 0x24e9 ||
		0x1d00 <= r && r <= 0x1d22 || 0x1d400 <= r && r <= 0x1d6a3 || 0x1f130 <= r && r <= 0x1f189
}

// Cyrillic and Greek letters that pass for Latin ones. Those that engineers
// use as symbols (α, μ, ρ) are left out.
var foreign, latin = []rune("аеорсухіјѕԁһԛԝӏАВЕКМНОРСТХІЈЅοιΑΒΕΖΗΙΚΜΝΟΡΤΥΧɡ"), "aeopcyxijsdhqwlabekmhopctxijsoiabezhikmnoptyxg"

// lookalike returns the Latin letter that r passes for, or 0.
func lookalike(r rune) rune {
	for i, f := range foreign {
		if f == r {
			return rune(latin[i])
		}
	}
	return 0
}

// fold undoes the disguises of a word: case, invisible and look-alike
// characters, and digits for letters.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if i := strings.IndexRune("013457", r); i >= 0 {
			return rune("oieast"[i])
		}
		switch {
		case r < utf8.RuneSelf:
			return r
		case r == '’':
			return '\''
		case invisible(r):
			return -1
		case lookalike(r) != 0:
			return lookalike(r)
		}
		return unicode.ToLower(r)
	}, word)
}
