package trust

import (
	"slices"

	"kith/ledger"
	"kith/ontology"
)

// GrantOf returns where the last entry that granted a person a rank is kept.
func (r *Roster) GrantOf(p ontology.PersonID) (ledger.Pos, bool) {
	for _, g := range slices.Backward(r.grants[p]) {
		if g.change != nil && g.kind == KindGrant {
			return g.pos, true
		}
	}
	return ledger.Pos{}, false
}

// Foresees reports whether e is a grant that is not here yet, and that would
// let in the person of a verified certificate. That is no right to read: it is
// a reason to ask the newcomer for the entries that lead up to it.
func (r *Roster) Foresees(e *ledger.Entry, c *Cert) bool {
	var grant Change
	if e.Kind != KindGrant || r.history.byHash[e.Hash] != nil || ontology.Decode(e.Payload, &grant) != nil {
		return false
	}
	needed := Admin
	if m := r.Member(c.Person); m != nil && m.Removed {
		needed = Owner
	}
	return len(grant.Certs) == 1 && grant.Certs[0].Person == c.Person && !r.Revokes(c) && r.Rank(e.Person) >= needed &&
		slices.ContainsFunc(r.devices, func(d Cert) bool { return d.Person == e.Person && d.Device() == e.Device })
}

// RemovedSince reports whether an owner's removal of a person came after the
// first n entries of this node's [History].
func (r *Roster) RemovedSince(p ontology.PersonID, n int) bool {
	return slices.ContainsFunc(r.removals[p], func(c *change) bool { return !c.isLeave() && c.n >= n })
}
