package trust

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"kith/ledger"
	"kith/ontology"
)

// A Roster is who is in a pack, and whose entries count. It never changes once made.
type Roster struct {
	history     *History
	first       *change
	certs       map[deviceOf][]*Cert
	revocations map[ontology.PersonID][]revocation
	reigns      []reign
	removals    map[ontology.PersonID][]*change
	grants      map[ontology.PersonID][]grant
	relays      []string

	people  map[ontology.PersonID]*Member
	devices []Cert
}

// A Member is someone who is in the pack, or was.
type Member struct {
	Person ontology.PersonID
	// Name is the person's own choice, and may be anyone else's too.
	Name string
	// Rank is zero for someone who is out.
	Rank Rank
	// Removed is set if an owner put them out. Only an owner can let them back in.
	Removed bool
	// Devices are those that the pack is sealed to, and Revoked those that are out for good.
	Devices, Revoked []Cert
}

// list works out the present from what fold found.
func (r *Roster) list() {
	r.people = map[ontology.PersonID]*Member{}
	keys := slices.SortedFunc(maps.Keys(r.certs), func(a, b deviceOf) int {
		return cmp.Or(a.person.Compare(b.person), a.device.Compare(b.device))
	})
	for _, key := range keys {
		cert := slices.MaxFunc(r.certs[key], func(a, b *Cert) int {
			return cmp.Or(cmp.Compare(a.Count, b.Count), slices.Compare(a.Proof, b.Proof))
		})
		m := r.people[key.person]
		if m == nil {
			m = r.member(key.person, cert.Name)
			r.people[key.person] = m
		}
		switch {
		case r.Revokes(cert):
			m.Revoked = append(m.Revoked, *cert)
		case m.Rank > 0 && len(m.Devices) < MaxDevices:
			m.Devices = append(m.Devices, *cert)
			r.devices = append(r.devices, *cert)
		}
	}
}

func (r *Roster) member(p ontology.PersonID, name string) *Member {
	m := &Member{Person: p, Name: name, Rank: r.Rank(p)}
	m.Removed = m.Rank == 0 && slices.ContainsFunc(r.removals[p], func(c *change) bool { return !c.isLeave() })
	// The name that the inviter saw, so that a new device cannot pose as someone else.
	var named []*change
	for _, g := range r.grants[p] {
		if g.change != nil && len(g.Certs) > 0 {
			named = append(named, g.change)
		}
	}
	if first := pick(named, func(c, other *change) bool { return c.follows(other) }); first != nil {
		m.Name = first.Certs[0].Name
	}
	return m
}

// Name returns the name that the pack was made with.
func (r *Roster) Name() string {
	if r.first == nil {
		return ""
	}
	return r.first.Name
}

// Owner returns the pack's owner, or zero if its first entry is not here.
func (r *Roster) Owner() ontology.PersonID {
	if len(r.reigns) == 0 {
		return ontology.PersonID{}
	}
	return r.reigns[len(r.reigns)-1].owner
}

// Rank returns a person's rank now.
func (r *Roster) Rank(p ontology.PersonID) (rank Rank) {
	if p == r.Owner() && !p.IsZero() {
		return Owner
	}
	for _, g := range r.grants[p] {
		if !slices.ContainsFunc(r.removals[p], func(c *change) bool { return !g.outlives(c) }) {
			rank = max(rank, g.rank)
		}
	}
	return rank
}

// Member returns someone who is or was in the pack, or nil.
func (r *Roster) Member(p ontology.PersonID) *Member { return r.people[p] }

// Members returns everyone who is or was in the pack, the highest rank first.
func (r *Roster) Members() []*Member {
	return slices.SortedFunc(maps.Values(r.people), func(a, b *Member) int {
		return cmp.Or(cmp.Compare(b.Rank, a.Rank), cmp.Compare(a.Name, b.Name), a.Person.Compare(b.Person))
	})
}

// Devices returns the devices that may read the pack now.
func (r *Roster) Devices() []Cert { return r.devices }

// Relays returns the links of the pack's relays.
func (r *Roster) Relays() []string { return r.relays }

// Revokes reports whether a verified certificate was revoked.
func (r *Roster) Revokes(c *Cert) bool {
	return slices.ContainsFunc(r.revocations[c.Person], func(v revocation) bool { return v.Applies(c) })
}

// Admits reports whether a verified certificate is a member's device, even
// one that the pack has not yet been told of.
func (r *Roster) Admits(c *Cert) bool { return r.Rank(c.Person) > 0 && !r.Revokes(c) }

// Knows reports whether the pack has been told of a verified certificate.
func (r *Roster) Knows(c *Cert) bool {
	return slices.ContainsFunc(r.certs[deviceOf{c.Person, c.Device()}], func(o *Cert) bool { return o.Count == c.Count })
}

// allows reports why an author who knew just this roster may not write c.
func (r *Roster) allows(c *change) error {
	certs := slices.Clip(r.certs[deviceOf{c.person, c.device}])
	for i := range c.Certs {
		if c.kind == KindDevices && c.Certs[i].Device() == c.device {
			certs = append(certs, &c.Certs[i])
		}
	}
	rank := r.Rank(c.person)
	switch {
	case rank == 0 || len(certs) == 0:
		return ErrStranger
	case !slices.ContainsFunc(certs, r.Admits):
		return ErrRevoked
	case rank < needs(c.kind):
		return fmt.Errorf("%w: that takes a %s, not a %s", ErrRank, needs(c.kind), rank)
	case IsChange(c.kind):
		return r.allowsChange(c, rank)
	}
	return nil
}

func (r *Roster) allowsChange(c *change, rank Rank) error {
	_, main := r.mainCount(&c.stance)
	var why string
	switch {
	case !r.history.sole.IsZero() && (c.kind == KindGrant || c.kind == KindRemove || c.kind == KindHandover):
		why = "a personal pack has no other members"
	case c.kind == KindGrant && rank < Owner && c.Rank == Admin:
		why = "only the owner makes admins"
	case c.kind == KindGrant && rank < Owner && r.people[c.Certs[0].Person] != nil && r.people[c.Certs[0].Person].Removed:
		why = "only the owner lets a removed person back in"
	case c.kind == KindRemove && !c.isLeave() && rank < Owner:
		why = "only the owner removes"
	case c.kind == KindRemove && c.isLeave() && rank == Owner:
		why = "the owner hands the pack over before leaving"
	case c.kind == KindHandover && (r.Rank(c.Person) == 0 || c.Person == c.person):
		why = "a pack is handed to another member"
	case (c.kind == KindHandover || c.kind == KindRevoke) && !main:
		why = "that takes the person's main device"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrRank, why)
}

// A Verdict is what the roster makes of an entry in the ledger.
type Verdict struct {
	// Void is set if the entry lies past a cut-off, or rests on a grant that does.
	Void bool
	// Revoked is set if that cut-off is its device's, so the person disowns it.
	Revoked bool
	ByOwner bool
}

// Judge returns the verdict on an entry that the roster's history accepted.
func (r *Roster) Judge(e *ledger.Entry, pos ledger.Pos) Verdict {
	s, err := r.history.stance(e, pos)
	revoked := err != nil || r.revoked(&s)
	return Verdict{
		Void:    revoked || r.rankAt(&s) < min(needs(e.Kind), Admin),
		Revoked: revoked,
		ByOwner: !revoked && r.byOwner(&s),
	}
}

// JudgesAlike reports whether two rosters give a person's entries the same verdicts.
func (r *Roster) JudgesAlike(o *Roster, p ontology.PersonID) bool {
	return slices.Equal(r.grants[p], o.grants[p]) && slices.Equal(r.removals[p], o.removals[p]) &&
		slices.Equal(r.reigns, o.reigns) &&
		slices.EqualFunc(r.revocations[p], o.revocations[p], func(a, b revocation) bool { return a.entry == b.entry }) &&
		(len(r.revocations[p]) == 0 || r.certCount(p) == o.certCount(p))
}

func (r *Roster) certCount(p ontology.PersonID) (n int) {
	for key, certs := range r.certs {
		if key.person == p {
			n += len(certs)
		}
	}
	return n
}
