package ledger

import (
	"cmp"
	"encoding/binary"
	"slices"

	"kith/ontology"
)

// A Hole is the place of an entry that this node had, and can no longer read.
type Hole struct {
	Pos     Pos
	Device  ontology.DeviceID
	Arrival uint64
}

// Survey checks every entry. It returns the places of the sound ones, in their
// order of arrival, and the holes.
func (l *Logs) Survey(r Reader) (sound []Pos, holes []Hole) {
	type arrived struct {
		Pos
		n uint64
	}
	var all []arrived
	taken := map[uint64]bool{}
	for i, b := range l.branches {
		var last uint64
		for seq := b.First; seq <= b.Tip.Seq; seq++ {
			p := Pos{i, seq}
			if _, err := l.audit(r, p, ontology.Hash{}); err != nil {
				holes = append(holes, Hole{p, b.Tip.Device, last})
				continue
			}
			s, _ := l.read(r, p) // audit has just read it
			all, taken[s.arrival], last = append(all, arrived{p, s.arrival}), true, s.arrival
		}
	}
	// A lost entry came after the one before it, at a time when no sound one did.
	var next uint64
	for i := range holes {
		h := &holes[i]
		if i > 0 && holes[i-1].Pos == (Pos{h.Pos.Branch, h.Pos.Seq - 1}) {
			h.Arrival = next
		}
		for h.Arrival++; taken[h.Arrival]; {
			h.Arrival++
		}
		taken[h.Arrival], next = true, h.Arrival
	}
	slices.SortFunc(all, func(a, b arrived) int { return cmp.Compare(a.n, b.n) })
	for _, a := range all {
		sound = append(sound, a.Pos)
	}
	return sound, holes
}

// Fill puts a verified entry back in a hole, if it links to its neighbours there.
// A run of holes fills from its start.
func (l *Logs) Fill(w Writer, h Hole, e *Entry) bool {
	b := l.branches[h.Pos.Branch]
	if e.PackID() != l.pack || e.Device != h.Device || e.Seq != h.Pos.Seq || e.Seq == b.Tip.Seq && e.Hash != b.Tip.Hash {
		return false
	}
	if before := (Pos{h.Pos.Branch, e.Seq - 1}); e.Seq > 1 {
		if e.Seq == b.First {
			before.Branch = b.Parent
		}
		if prev, err := l.audit(w, before, ontology.Hash{}); err != nil || prev.Hash != e.Prev {
			return false
		}
	}
	if next, err := l.audit(w, Pos{h.Pos.Branch, e.Seq + 1}, ontology.Hash{}); err == nil && next.Prev != e.Hash {
		return false
	}
	w.Put(l.entryKey(h.Pos), append(binary.AppendUvarint(nil, h.Arrival), e.raw...))
	return true
}

// Prefix returns what the keys of the pack's entries begin with.
func (l *Logs) Prefix() string { return l.prefix + "/log/" }
