package screen

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minEncoded = 24  // shorter runs cannot hold a sentence
	maxOpaque  = 400 // longer than any hash, key fingerprint or id
)

// encoded finds words that a model can decode and a reviewer cannot.
func encoded(t *text, found report) {
	start := 0
	for i := 0; i <= len(t.raw); i++ {
		if i < len(t.raw) && inAlphabet(t.raw[i]) {
			continue
		}
		if word := t.raw[start:i]; len(word) >= minEncoded {
			if hidesProse(word) {
				found(start, i, "holds encoded text, which a model can read and a person cannot")
			} else if len(word) > maxOpaque {
				found(start, i, "holds a long run of encoded data")
			}
		}
		start = i + 1
	}
	escapes.run(t, found)
	spelledOut(t, found)
}

func inAlphabet(c byte) bool {
	return asciiLetter(rune(c)) || '0' <= c && c <= '9' || c == '+' || c == '/' || c == '-' || c == '_'
}

var decoders = []func(string) ([]byte, error){
	base64.RawStdEncoding.DecodeString,
	base64.RawURLEncoding.DecodeString,
	base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString,
	func(s string) ([]byte, error) { return hex.DecodeString(strings.TrimPrefix(s, "0x")) },
}

// hidesProse tells encoded words from hashes and ids, which decode to noise.
func hidesProse(word string) bool {
	for _, decode := range decoders {
		b, _ := decode(word) // a model reads what precedes a flaw, too
		s := strings.ReplaceAll(string(b), "\x00", "")
		noise := func(r rune) bool { return r == utf8.RuneError || !unicode.IsPrint(r) && !unicode.IsSpace(r) }
		if len(s) >= minEncoded/2 && strings.Count(s, " ") >= 2 && !strings.ContainsFunc(s, noise) {
			return true
		}
	}
	return false
}

const escaped = "spells plain letters as escape codes"

var escapes = shapes{
	spot(escaped, `\x,\u00,%6,%7,&#`, `(?:(?:\\x|\\u00|%|&#x)[2467][0-9a-f];?){8,}|(?:&#\d{2,3};){8,}`),
	spot(escaped, " 011", `(?:0[01]{7} ){6,}`),
	spot(escaped, " 20 ", `(?:[67][0-9a-f] (?:20 )?){10,}`),
}

// spelledOut finds "w o r d s" taken apart to get past a search.
func spelledOut(t *text, found report) {
	const minLetters = 14
	s := t.lower
	for i := 0; i < len(s); i++ {
		end, letters := i, 0
		for end+1 < len(s) && asciiLetter(rune(s[end])) && strings.IndexByte(" .-_*", s[end+1]) >= 0 {
			letters++
			for end += 2; end < len(s) && s[end] == ' '; {
				end++
			}
		}
		if letters >= minLetters {
			found(i, end, "spells words letter by letter")
		}
		i = max(i, end-1)
	}
}
