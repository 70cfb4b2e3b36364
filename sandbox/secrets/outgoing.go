package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// personal lists data that is no credential, but that a person may not mean to share.
var personal = []struct {
	name  string
	hint  func(string) bool // a quick test that every text with a match passes
	re    func() *regexp.Regexp
	valid func(string) bool
}{
	{"home-path", holds("/home/", "/Users/", `:\`), lazy(`(?:^|[^\w.])((?:/home/|/Users/|(?i:[a-z]:\\+users\\+))[\pL\d][\pL\d._-]*)`), nil},
	{"email-address", holds("@"), lazy(`([\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,})\b`), func(s string) bool { return !strings.HasPrefix(s, "git@") }},
	{"phone-number", hasLongNumber, lazy(`(?:^|[^\w.+-])(\+\d{1,3}(?:[ .-]?\(?\d\)?){7,12}|\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4})\b`), nil},
	{"card-number", hasLongNumber, lazy(`(?:^|[^\w.-])([3-6]\d{3}(?:[ -]?\d){11,12})\b`), luhn},
	{"social-security-number", hasLongNumber, lazy(`(?:^|[^\w-])(\d{3}-\d{2}-\d{4})\b`), nil},
	{"bank-account", hasLongNumber, lazy(`\b([A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){3,7}(?: ?[A-Z\d]{1,3})?)\b`), iban},
}

func holds(parts ...string) func(string) bool {
	return func(s string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
	}
}

// hasLongNumber looks for eight digits with nothing but separators between them.
func hasLongNumber(s string) bool {
	digits := 0
	for i := 0; i < len(s) && digits < 8; i++ {
		if c := s[i]; '0' <= c && c <= '9' {
			digits++
		} else if digits > 0 && strings.IndexByte(" .-()", c) < 0 {
			digits = 0
		}
	}
	return digits == 8
}

func lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Personal finds personal data and paths into someone's home folder.
func Personal(text string) []Found {
	var found []Found
	for _, p := range personal {
		if !p.hint(text) {
			continue
		}
		for _, m := range p.re().FindAllStringSubmatchIndex(text, -1) {
			if p.valid == nil || p.valid(text[m[2]:m[3]]) {
				found = append(found, Found{p.name, m[2], m[3]})
			}
		}
	}
	return merge(found)
}

var separators = strings.NewReplacer(" ", "", "-", "")

// luhn verifies a card number's check digit.
func luhn(s string) bool {
	s = separators.Replace(s)
	sum := 0
	for i := range len(s) {
		d := int(s[len(s)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0
}

// iban verifies an account number's check digits.
func iban(s string) bool {
	s = separators.Replace(s)
	rest := 0
	for _, c := range s[4:] + s[:4] {
		if c >= 'A' {
			rest = (rest*100 + int(c-'A') + 10) % 97
		} else {
			rest = (rest*10 + int(c-'0')) % 97
		}
	}
	return rest == 1
}
