package ontology

import (
	"fmt"
	"slices"
	"strings"
)

// A Tier says how far an item has been reviewed. The zero Tier belongs to
// prose that is no memory, such as the reason for a retraction.
type Tier uint8

// The tiers, lowest first. Only Knowledge and Wisdom go to other people.
const (
	Data Tier = iota + 1
	Information
	Claim
	Knowledge
	Wisdom
)

var tierNames = []string{"", "data", "information", "claim", "knowledge", "wisdom"}

func (t Tier) String() string {
	if int(t) >= len(tierNames) {
		return "unknown"
	}
	return tierNames[t]
}

// ParseTier reads a tier's name.
func ParseTier(s string) (Tier, error) {
	i := slices.Index(tierNames, strings.ToLower(s))
	if i < 1 {
		return 0, fmt.Errorf("%q is not a tier; use one of %v", s, tierNames[1:])
	}
	return Tier(i), nil
}

// Reviewed reports whether a person stands behind items of this tier.
func (t Tier) Reviewed() bool { return t == Knowledge || t == Wisdom }

// CanMove reports whether an item may keep its id from one tier to another.
// Data and information never move: a claim cites them instead.
func CanMove(from, to Tier) bool { return from >= Claim && to.Reviewed() && to >= from }
