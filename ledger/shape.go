package ledger

import (
	"slices"

	"kith/ontology"
)

// Tips returns the last entry of every branch, in an order that all nodes share.
func (l *Logs) Tips() []Tip {
	return l.tips(func(*branch) bool { return true })
}

// TipsOf returns the tips of one person's logs.
func (l *Logs) TipsOf(p ontology.PersonID) []Tip {
	return l.tips(func(b *branch) bool { return b.Person == p })
}

func (l *Logs) tips(keep func(*branch) bool) []Tip {
	var tips []Tip
	for i := range l.branches {
		if b := &l.branches[i]; keep(b) {
			tips = append(tips, b.Tip)
		}
	}
	slices.SortFunc(tips, func(a, b Tip) int { return a.Hash.Compare(b.Hash) })
	return tips
}

// Digest is equal on two nodes exactly when they hold the same entries.
func (l *Logs) Digest() ontology.Hash {
	return ontology.Digest("kith pack digest v1", ontology.Encode(l.Tips()))
}

// Authors returns everyone who has a log.
func (l *Logs) Authors() []ontology.PersonID {
	people := make([]ontology.PersonID, len(l.branches))
	for i := range l.branches {
		people[i] = l.branches[i].Person
	}
	slices.SortFunc(people, ontology.PersonID.Compare)
	return slices.Compact(people)
}

// Branches returns the number of branches in a device's log.
func (l *Logs) Branches(device ontology.DeviceID) int {
	n := 0
	for i := range l.branches {
		if l.branches[i].Tip.Device == device {
			n++
		}
	}
	return n
}

// ForkedAt returns the lowest number that a device has signed twice, or zero.
func (l *Logs) ForkedAt(device ontology.DeviceID) uint64 {
	var at uint64
	seen := false
	for i := range l.branches {
		if b := &l.branches[i]; b.Tip.Device == device {
			if seen && (at == 0 || b.First < at) {
				at = b.First
			}
			seen = true
		}
	}
	return at
}

// A Cut is a set of entries that holds everything before each of its members:
// for each branch, the last number that it includes.
type Cut map[int]uint64

// Has reports whether the entry at p is in the cut.
func (c Cut) Has(p Pos) bool { return p.Seq <= c[p.Branch] }

// Cut returns the entries that the given tips cover, and how many of the tips
// are not here.
func (l *Logs) Cut(r Reader, tips []Tip) (cut Cut, unknown int, err error) {
	cut = Cut{}
	for _, t := range tips {
		p, held, err := l.Find(r, t)
		if err != nil {
			return nil, 0, err
		}
		if !held {
			unknown++
		}
		for held && p.Branch >= 0 {
			cut[p.Branch] = max(cut[p.Branch], p.Seq)
			b := &l.branches[p.Branch]
			p = Pos{b.Parent, b.First - 1}
		}
	}
	return cut, unknown, nil
}

// Have returns what to ask a peer with, given its tips: the tips here, and
// those of the peer's that are held. Without the latter, a peer that is behind
// could not tell a longer log from a fork.
func (l *Logs) Have(r Reader, theirs []Tip) ([]Tip, error) {
	have := l.Tips()
	for _, t := range theirs {
		p, held, err := l.Find(r, t)
		if err != nil {
			return nil, err
		}
		if held && p.Seq < l.branches[p.Branch].Tip.Seq {
			have = append(have, t)
		}
	}
	return have, nil
}
