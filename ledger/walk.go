package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"kith/ontology"
)

// Walk visits the entries that are not in skip, in their order of arrival. A
// node accepts an entry only after all that it cites, so that order is causal.
func (l *Logs) Walk(r Reader, skip Cut, visit func(*Entry, Pos) error) error {
	type cursor struct {
		Pos
		stored
	}
	var queue []cursor // the next entry of each branch, the earliest last
	push := func(p Pos) error {
		if p.Seq > l.branches[p.Branch].Tip.Seq {
			return nil
		}
		s, err := l.read(r, p)
		i, _ := slices.BinarySearchFunc(queue, s.arrival, func(c cursor, n uint64) int { return cmp.Compare(n, c.arrival) })
		queue = slices.Insert(queue, i, cursor{p, s})
		return err
	}
	for i := range l.branches {
		if err := push(Pos{i, max(l.branches[i].First, skip[i]+1)}); err != nil {
			return err
		}
	}
	for len(queue) > 0 {
		c := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		e, err := parse(c.raw)
		if err != nil {
			return err
		}
		if err := visit(e, c.Pos); err != nil {
			return err
		}
		if err := push(Pos{c.Branch, c.Seq + 1}); err != nil {
			return err
		}
	}
	return nil
}

// Except returns the cut that leaves [Logs.Walk] only the given people's logs.
func (l *Logs) Except(people []ontology.PersonID) Cut {
	cut := Cut{}
	for i := range l.branches {
		if b := &l.branches[i]; !slices.Contains(people, b.Person) {
			cut[i] = b.Tip.Seq
		}
	}
	return cut
}

// Audit checks every signature and link again, from the stored bytes, and
// reports each fault. It shows each sound entry to visit.
func (l *Logs) Audit(r Reader, visit func(*Entry), fault func(error)) {
	for i, b := range l.branches {
		var prev ontology.Hash
		if b.Parent >= 0 {
			if e, err := l.Entry(r, Pos{b.Parent, b.First - 1}); err == nil {
				prev = e.Hash
			}
		}
		for seq := b.First; seq <= b.Tip.Seq; seq++ {
			e, err := l.audit(r, Pos{i, seq}, prev)
			if err != nil {
				fault(fmt.Errorf("entry %d of device %s: %w", seq, b.Tip.Device.Short(), err))
				prev = ontology.Hash{} // the next link cannot be checked
				continue
			}
			prev = e.Hash
			visit(e)
		}
	}
}

func (l *Logs) audit(r Reader, p Pos, prev ontology.Hash) (*Entry, error) {
	s, err := l.read(r, p)
	if err != nil {
		return nil, err
	}
	e, err := Verify(s.raw)
	if err != nil {
		return nil, err
	}
	tip := l.branches[p.Branch].Tip
	switch {
	case e.PackID() != l.pack || e.Device != tip.Device || e.Seq != p.Seq:
		return nil, fmt.Errorf("%v stands in its place", e)
	case !prev.IsZero() && e.Prev != prev, p.Seq == tip.Seq && e.Hash != tip.Hash:
		return nil, fmt.Errorf("the chain is broken at hash %s", e.Hash.Short())
	}
	return e, nil
}
