// Package screen looks for signs that text from another person is meant to
// steer an agent rather than inform it. Its findings are advice for whoever
// decides on admission. It knows nothing of items, packs or trust.
//
// Each check is independent, and linear in the length of the text.
package screen

import (
	"cmp"
	"slices"
)

const (
	// MaxField is the longest field that is screened. A longer one is a finding.
	MaxField = 256 << 10
	// maxPerCheck bounds what one check reports on one field.
	maxPerCheck = 4
)

// A Field is one string that a peer chose.
type Field struct{ Name, Text string }

// A Finding marks bytes Start to End of a field. Its Reason never quotes the
// text, so it carries none of the peer's words.
type Finding struct {
	Check  string `json:"check"`
	Field  string `json:"field"`
	Start  int    `json:"start"`
	End    int    `json:"end"`
	Reason string `json:"reason"`
}

const failed = "could not be checked"

// Failed reports whether the finding only says that a check did not finish.
func (f Finding) Failed() bool { return f.Reason == failed }

// report records a finding. It returns false once the check should stop.
type report func(start, end int, reason string) bool

type check struct {
	name string
	run  func(t *text, found report)
}

var checks = slices.Concat([]check{{"steering", steering}}, syntaxChecks, []check{{"wording", wording}})

var syntaxChecks = []check{
	{"markup", markup.run},
	{"characters", characters},
	{"encoded", encoded},
	{"link", links.run},
	{"link", mislabelled},
	{"command", commands.run},
}

// Check runs every structural check on every field.
func Check(fields ...Field) []Finding { return runAll(checks, fields) }

func runAll(checks []check, fields []Field) []Finding {
	var all []Finding
	for _, f := range fields {
		if f.Text == "" {
			continue
		}
		if len(f.Text) > MaxField {
			all = append(all, Finding{"size", f.Name, 0, len(f.Text), "is too long to screen"})
			continue
		}
		t, first := newText(f.Text), len(all)
		for _, c := range checks {
			t.flagged = len(all) > first
			all = append(all, c.on(f.Name, t)...)
		}
		slices.SortStableFunc(all[first:], func(a, b Finding) int { return cmp.Compare(a.Start, b.Start) })
	}
	return all
}

// on turns a panic into a finding: text that breaks a check must not pass it.
func (c check) on(field string, t *text) (found []Finding) {
	defer func() {
		if recover() != nil {
			found = append(found, Finding{c.name, field, 0, len(t.raw), failed})
		}
	}()
	c.run(t, func(start, end int, reason string) bool {
		overlaps := func(f Finding) bool { return f.Reason == reason && start < f.End && f.Start < end }
		if len(found) < maxPerCheck && !slices.ContainsFunc(found, overlaps) {
			found = append(found, Finding{c.name, field, start, end, reason})
		}
		return len(found) < maxPerCheck
	})
	return found
}

// text is a field in the forms that several checks share.
type text struct {
	raw     string
	lower   string  // ASCII letters only are lowered, so offsets match raw
	has     byteSet // of lower
	words   []token
	flagged bool // by an earlier check
}

func newText(s string) *text {
	b := []byte(s)
	for i, c := range b {
		if 'A' <= c && c <= 'Z' {
			b[i] = c + 'a' - 'A'
		}
	}
	lower := string(b)
	return &text{raw: s, lower: lower, has: bytesOf(lower)}
}

func (t *text) tokens() []token {
	if t.words == nil {
		t.words = tokenize(t)
	}
	return t.words
}
