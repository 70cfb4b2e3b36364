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

// RevocationOf returns where the last of a person's revocations is kept.
func (r *Roster) RevocationOf(p ontology.PersonID) (ledger.Pos, bool) {
	if len(r.revocations[p]) == 0 {
		return ledger.Pos{}, false
	}
	return slices.MaxFunc(r.revocations[p], func(a, b revocation) int { return a.entry.n - b.entry.n }).entry.pos, true
}

// Foresees reports whether e is not here yet, and may let in the person of a
// verified certificate: a grant, or a revocation by someone who left, since a
// stolen device may have left for them. That is no right to read: it is a
// reason to ask the newcomer for the entries that lead up to it.
func (r *Roster) Foresees(e *ledger.Entry, c *Cert) bool {
	var grant Change
	if r.history.byHash[e.Hash] != nil || r.Revokes(c) {
		return false
	}
	m := r.Member(c.Person)
	if e.Kind == KindRevoke {
		return e.Person == c.Person && len(r.removals[c.Person]) > 0 && m != nil && (!m.Removed || r.letBackIn(c.Person))
	}
	if e.Kind != KindGrant || ontology.Decode(e.Payload, &grant) != nil {
		return false
	}
	needed := Admin
	if m != nil && m.Removed {
		needed = Owner
	}
	return len(grant.Certs) == 1 && grant.Certs[0].Person == c.Person && r.Rank(e.Person) >= needed &&
		slices.ContainsFunc(r.devices, func(d Cert) bool { return d.Person == e.Person && d.Device() == e.Device })
}

// letBackIn reports whether a grant undid every removal of a person by an
// owner, as in a demotion. If they are out, it is by their own leaving.
func (r *Roster) letBackIn(p ontology.PersonID) bool {
	return slices.ContainsFunc(r.grants[p], func(g grant) bool {
		return !slices.ContainsFunc(r.removals[p], func(c *change) bool { return !c.isLeave() && !g.outlives(c) })
	})
}

// RemovedSince reports whether an owner's removal of a person came after the
// first n entries of this node's [History].
func (r *Roster) RemovedSince(p ontology.PersonID, n int) bool {
	return slices.ContainsFunc(r.removals[p], func(c *change) bool { return !c.isLeave() && c.n >= n })
}
