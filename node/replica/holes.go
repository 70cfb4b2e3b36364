package replica

import (
	"maps"
	"slices"

	"kith/ledger"
	"kith/ontology"
)

// holesKey holds the entries that [Rebuild] found damaged, by pack.
const holesKey = "/holes"

type holes map[ontology.PackID][]ledger.Hole

func (v *View) loadHoles() error {
	raw, err := v.store.Get(holesKey)
	if raw == nil {
		return err
	}
	return ontology.Decode(raw, &v.holes)
}

// Holes counts the damaged entries that no member has brought back yet.
func (v *View) Holes() (n int) {
	for _, h := range v.holes {
		n += len(h)
	}
	return n
}

// whole leaves out the tips of logs that have holes, so that members send those again.
func (v *View) whole(pack ontology.PackID, tips []ledger.Tip) []ledger.Tip {
	return slices.DeleteFunc(tips, func(t ledger.Tip) bool {
		return slices.ContainsFunc(v.holes[pack], func(h ledger.Hole) bool { return h.Device == t.Device })
	})
}

// fill reports whether an entry was one of those that are lost, and is now back.
func (tx *Tx) fill(in *intake, e *ledger.Entry) bool {
	for i, h := range tx.holes[in.ID] {
		if in.Logs.Fill(tx.Store, h, e) {
			tx.holes = maps.Clone(tx.holes)
			tx.holes[in.ID] = slices.Delete(slices.Clone(tx.holes[in.ID]), i, i+1)
			tx.Store.Put(holesKey, ontology.Encode(tx.holes))
			in.entries = append(in.entries, placed{e, h.Pos})
			return true
		}
	}
	return false
}
