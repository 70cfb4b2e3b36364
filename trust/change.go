package trust

import (
	"fmt"
	"slices"
	"strings"

	"kith/ledger"
	"kith/ontology"
)

// A Rank is what a member may do in a pack. Each may do all that those below may.
type Rank uint8

// The ranks. The zero Rank is a stranger's.
const (
	Reader Rank = iota + 1
	Writer
	Admin
	Owner
)

var rankNames = []string{"stranger", "reader", "writer", "admin", "owner"}

func (r Rank) String() string { return rankNames[min(r, Owner)] }

// ParseRank reads a rank that can be granted.
func ParseRank(s string) (Rank, error) {
	i := slices.Index(rankNames[:Owner], strings.ToLower(s))
	if i < 1 {
		return 0, fmt.Errorf("%q is not a role; use reader, writer or admin", s)
	}
	return Rank(i), nil
}

// The kinds of membership entry, and the fields of [Change] that each uses.
const (
	KindCreate   = "create"   // Name, Certs: a pack's first entry
	KindGrant    = "grant"    // Certs (one), Rank: raises a rank, never lowers it
	KindDevices  = "devices"  // Certs: more of the author's own devices
	KindRemove   = "remove"   // Person, Keep: the author leaves if it names them
	KindHandover = "handover" // Person, Keep (of the author's logs)
	KindRevoke   = "revoke"   // Devices or Older, Keep
	KindRelays   = "relays"   // Relays
)

// IsChange reports whether entries of a kind are part of a pack's [History].
func IsChange(kind string) bool {
	switch kind {
	case KindCreate, KindGrant, KindDevices, KindRemove, KindHandover, KindRevoke, KindRelays:
		return true
	}
	return false
}

// A Change is the payload of a membership entry.
type Change struct {
	Name   string            `cbor:"1,keyasint,omitempty"`
	Certs  []Cert            `cbor:"2,keyasint,omitempty"`
	Rank   Rank              `cbor:"3,keyasint,omitempty"`
	Person ontology.PersonID `cbor:"4,keyasint,omitzero"`
	// Keep is the cut-off: the last entries that still count. All else is void.
	Keep    []ledger.Tip        `cbor:"5,keyasint,omitempty"`
	Devices []ontology.DeviceID `cbor:"6,keyasint,omitempty"`
	// Older revokes every device certified under a lower count than the author's.
	Older  bool         `cbor:"7,keyasint,omitempty"`
	Relays []string     `cbor:"8,keyasint,omitempty"`
	Via    ontology.Via `cbor:"9,keyasint,omitempty"`
	// Nonce gives packs of one name and owner different ids.
	Nonce []byte `cbor:"10,keyasint,omitempty"`
	// Cutoffs and Before are for a revocation in the personal pack: see [Revocation].
	Cutoffs []Cutoff `cbor:"11,keyasint,omitempty"`
	Before  int64    `cbor:"12,keyasint,omitempty"`
}

// check verifies the payload on its own.
func (c *Change) check(e *ledger.Entry) error {
	if len(c.Certs) > MaxDevices || len(c.Relays) > MaxRelays {
		return ledger.ErrOversized
	}
	for i := range c.Certs {
		if err := c.Certs[i].Verify(); err != nil {
			return err
		}
		if e.Kind != KindGrant && c.Certs[i].Person != e.Person {
			return fmt.Errorf("%w: it is another person's", ErrCert)
		}
	}
	wellFormed := e.Pack.IsZero() == (e.Kind == KindCreate)
	switch e.Kind {
	case KindCreate:
		wellFormed = wellFormed && CheckName(c.Name) == nil && len(c.Certs) == 1 && c.Certs[0].Device() == e.Device
	case KindGrant:
		wellFormed = wellFormed && len(c.Certs) == 1 && c.Rank >= Reader && c.Rank <= Admin
	case KindDevices:
	default:
		wellFormed = wellFormed && len(c.Certs) == 0
	}
	if !wellFormed {
		return ledger.ErrMalformed
	}
	return nil
}

// needs returns the lowest rank that may write an entry of a kind.
func needs(kind string) Rank {
	switch kind {
	case KindHandover, KindRelays:
		return Owner
	case KindGrant:
		return Admin
	case KindDevices, KindRevoke, KindRemove, string(ontology.Retract):
		return Reader
	default:
		return Writer
	}
}
