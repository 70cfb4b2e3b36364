// Package utility turns votes into how much an item has helped. It knows
// nothing of the store, of ranking, or of who may see what.
//
// A utility lies between -1 and 1. A vote counts more the nearer its query is
// to the one at hand, and less with age and with each later vote of its
// voter's. One voter's weight is capped, and a few votes are shrunk to zero.
package utility

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"kith/ontology"
)

// The votes that are kept for one item: the newest, in all and of each voter.
const (
	MaxVotes   = 96
	MaxOfVoter = 24
)

// A Vote is one voter's word on one item.
type Vote struct {
	_     struct{} `cbor:",toarray"`
	Entry ontology.Hash
	At    int64
	// Voter is an agent's name, or empty for the person.
	Voter string
	// Query is the note that holds what was asked, or zero.
	Query   ontology.ID
	Verdict ontology.Verdict
	// Share is how much of the verdict falls on this item, in percent.
	Share uint8
}

func (v *Vote) sign() float64 {
	switch v.Verdict {
	case ontology.Helped, ontology.Learned:
		return 1
	case ontology.DidNotHelp, ontology.Misled:
		return -1
	default:
		return 0 // from a later release
	}
}

// With returns an item's votes, newest first, once v has joined them. A voter
// has one vote for each recall: a later one replaces it, unless it is vaguer.
func With(votes []Vote, v Vote) []Vote {
	same := func(o Vote) bool { return o.Voter == v.Voter && o.Query == v.Query }
	if i := slices.IndexFunc(votes, same); i >= 0 && cmp.Or(cmp.Compare(votes[i].Share, v.Share), cmp.Compare(votes[i].At, v.At)) > 0 {
		return votes
	}
	votes = append([]Vote{v}, slices.DeleteFunc(slices.Clone(votes), same)...)
	slices.SortStableFunc(votes, func(a, b Vote) int { return cmp.Compare(b.At, a.At) })
	cast := map[string]int{}
	votes = slices.DeleteFunc(votes, func(o Vote) bool { cast[o.Voter]++; return cast[o.Voter] > MaxOfVoter })
	return votes[:min(len(votes), MaxVotes)]
}

// A Tally counts the votes that name an item outright, or that it led the results of.
type Tally struct {
	Helpful   int `json:"helpful"`
	Unhelpful int `json:"unhelpful"`
	Wrong     int `json:"wrong"`
}

// Count tallies votes.
func Count(votes []Vote) (t Tally) {
	for _, v := range votes {
		switch {
		case v.Share < 50:
		case v.Verdict == ontology.Helped:
			t.Helpful++
		case v.Verdict == ontology.DidNotHelp:
			t.Unhelpful++
		case v.Verdict == ontology.Misled:
			t.Wrong++
		}
	}
	return t
}

// A Table holds every item's votes. It is safe for concurrent use, and the
// lists in it are never changed in place.
type Table struct {
	mu    sync.RWMutex
	items map[ontology.ID][]Vote
}

// Set replaces an item's votes.
func (t *Table) Set(id ontology.ID, votes []Vote) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.items == nil {
		t.items = map[ontology.ID][]Vote{}
	}
	if t.items[id] = votes; len(votes) == 0 {
		delete(t.items, id)
	}
}

// Of returns an item's votes, newest first.
func (t *Table) Of(id ontology.ID) []Vote {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.items[id]
}

// Len counts the items that have votes.
func (t *Table) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.items)
}

// Items returns the items that have votes, in order.
func (t *Table) Items() []ontology.ID {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Keys(t.items), ontology.ID.Compare)
}
