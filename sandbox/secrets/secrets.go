// Package secrets finds what should not be stored or shared: credentials, which
// are redacted, and personal data, which is pointed out to the person.
//
// Credentials are found by the gitleaks rule set, and a few rules for how they
// appear in prose. Nothing is parsed or compiled until text calls for it.
package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Found marks bytes Start to End of the text that was given. It never holds them.
type Found struct {
	Rule  string `json:"rule"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// Redact replaces each credential in text by "[redacted: RULE]".
// Redacting the result again changes nothing.
func Redact(text string) (clean string, found []Found) {
	found = credentials(text)
	if len(found) == 0 {
		return text, nil
	}
	var b strings.Builder
	at := 0
	for _, f := range found {
		b.WriteString(text[at:f.Start] + "[redacted: " + f.Rule + "]")
		at = f.End
	}
	return b.String() + text[at:], found
}

// reach is how far from its keyword a credential may start.
const reach = 100

type span struct{ start, end int }

func credentials(text string) []Found {
	set := loadRules()
	var found []Found
	for _, c := range set.candidates(text) {
		for _, w := range c.windows {
			found = append(found, c.rule.find(text, w, set.allow)...)
		}
	}
	return merge(found)
}

// merge sorts found and joins overlaps, under the most specific rule's name.
func merge(found []Found) []Found {
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Rule, b.Rule)) })
	var out []Found
	for _, f := range found {
		if len(out) == 0 || f.Start >= out[len(out)-1].End {
			out = append(out, f)
			continue
		}
		last := &out[len(out)-1]
		last.End = max(last.End, f.End)
		if strings.HasPrefix(last.Rule, "generic") {
			last.Rule = f.Rule
		}
	}
	return out
}
