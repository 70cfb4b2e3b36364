// Package sandbox decides what leaves quarantine without a person. An item
// from a peer waits there until it is admitted, and no index reads it before.
//
// It holds rules only, and knows nothing of the store or the network. Its
// sub-packages screen what comes in and scan what goes out.
package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"kith/ontology"
	"kith/sandbox/screen"
)

// A Level is how far the person trusts an author. It is theirs alone, and does
// not pass from person to person.
type Level string

// The levels.
const (
	// Trusted authors' clean knowledge is admitted by rule as it arrives.
	Trusted Level = "trusted"
	// Review is the default: a person admits each item.
	Review Level = "review"
	// Blocked hides all of an author's items, also those that were admitted.
	Blocked Level = "blocked"
)

// ParseLevel reads a level's name.
func ParseLevel(s string) (Level, error) {
	if l := Level(strings.ToLower(s)); l == Trusted || l == Review || l == Blocked {
		return l, nil
	}
	return "", fmt.Errorf("%q is not a trust level; use review, trusted or blocked", s)
}

// Strictest settles the levels that a person's devices chose concurrently.
func Strictest(chosen []string) Level {
	switch {
	case slices.Contains(chosen, string(Blocked)):
		return Blocked
	case len(chosen) > 0 && !slices.ContainsFunc(chosen, func(l string) bool { return l != string(Trusted) }):
		return Trusted
	default:
		return Review
	}
}

// Fields lists every string that an item's author chose, for screening.
func Fields(it *ontology.Item) []screen.Field {
	var fields []screen.Field
	for _, f := range it.Fields() {
		if *f.Text != "" {
			fields = append(fields, screen.Field{Name: f.Name, Text: *f.Text})
		}
	}
	return fields
}

// An Arrival is an item in quarantine, with all that the rule weighs.
type Arrival struct {
	Level Level
	// Offers are the promotions that admitting it would accept.
	Offers   []*ontology.Event
	Findings []screen.Finding
	// Displaces is set if it supersedes an item of someone else's.
	Displaces bool
	// Flooded is set if it came over its author's hourly rate.
	Flooded  bool
	Disputed bool
}

// Hold returns why the item must wait for a person, or "" if the rule admits it.
func (a *Arrival) Hold() string {
	offered := func(f func(*ontology.Event) bool) bool { return slices.ContainsFunc(a.Offers, f) }
	switch {
	case a.Level != Trusted:
		return "you review what this author shares"
	case len(a.Findings) > 0:
		return "screening found something in it"
	case offered(func(e *ontology.Event) bool { return e.Tier != ontology.Knowledge }):
		return "wisdom always waits for you"
	case offered(func(e *ontology.Event) bool { return e.Forked }):
		return "it comes from a device whose key is in two places"
	case a.Displaces:
		return "it replaces someone else's item"
	case a.Flooded:
		return "it came in a flood, over this author's hourly rate"
	case a.Disputed:
		return "a member disputes it"
	default:
		return ""
	}
}
