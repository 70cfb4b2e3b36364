package trust

import (
	"cmp"
	"slices"

	"kith/ledger"
	"kith/ontology"
)

// A Cutoff names the last entries of revoked devices that count in one pack.
type Cutoff struct {
	_    struct{} `cbor:",toarray"`
	Pack ontology.PackID
	Keep []ledger.Tip
}

// A Revocation is a main device's word that other devices are out. It is
// written in the personal pack, and repeated in each of the person's packs.
type Revocation struct {
	// Count is that of the main device's certificate.
	Count   uint64
	Devices []ontology.DeviceID
	Older   bool
	// Cutoffs has each pack that the main device held, so that a repetition cuts in the same place.
	Cutoffs []Cutoff
	// Before is when the person last had the devices.
	Before int64
}

// Applies reports whether the revocation puts a certificate out. A main
// device can only be replaced, by one of a higher count.
func (v *Revocation) Applies(c *Cert) bool {
	return v.Older && c.Count < v.Count || c.Count <= v.Count &&
		slices.ContainsFunc(c.Links, func(l Link) bool { return !l.Main && slices.Contains(v.Devices, l.Device) })
}

// Revocations returns those of a person's revocations that count.
func (r *Roster) Revocations(p ontology.PersonID) []Revocation {
	var list []Revocation
	for _, v := range r.revocations[p] {
		list = append(list, v.Revocation)
	}
	return list
}

// Heard reports whether the pack already has a revocation of a person's.
func (r *Roster) Heard(p ontology.PersonID, v *Revocation) bool {
	return slices.ContainsFunc(r.revocations[p], func(o revocation) bool {
		return o.Count == v.Count && o.Older == v.Older && slices.Equal(o.Devices, v.Devices)
	})
}

// Overtaken returns where a person's removals are kept that raced with their handover, and so do not count.
func (r *Roster) Overtaken(p ontology.PersonID) (removals []ledger.Pos) {
	for _, c := range r.history.changes {
		if c.kind == KindRemove && c.person == p && !c.isLeave() && !slices.Contains(r.removals[c.Person], c) && !r.revoked(&c.stance) {
			removals = append(removals, c.pos)
		}
	}
	return removals
}

// Certs returns every certificate of a person's that the pack has been shown,
// whether or not it is in force, in an order that all members share.
func (r *Roster) Certs(p ontology.PersonID) []Cert {
	var list []Cert
	for key, certs := range r.certs {
		for _, c := range certs {
			if key.person == p {
				list = append(list, *c)
			}
		}
	}
	return SortCerts(list)
}

// SortCerts orders one person's certificates by age, as far as they show it, and drops repeats.
func SortCerts(certs []Cert) []Cert {
	order := func(a, b Cert) int {
		return cmp.Or(cmp.Compare(a.Count, b.Count), cmp.Compare(len(a.Links), len(b.Links)), a.Device().Compare(b.Device()))
	}
	slices.SortFunc(certs, order)
	return slices.CompactFunc(certs, func(a, b Cert) bool { return order(a, b) == 0 })
}

// Linked returns the key that a main device certified, on the way to this one.
// Whoever held that key can certify others, so it is the one to revoke. A main
// device has none.
func (c *Chain) Linked() (ontology.DeviceID, bool) {
	for _, l := range c.Links {
		if !l.Main {
			return l.Device, true
		}
	}
	return ontology.DeviceID{}, false
}
