// Package people changes who is in a pack and which devices are a person's,
// and keeps each pack told of those devices. It writes the entries whose rules
// are in package trust. It knows nothing of callers, files or the network.
package people

import (
	"errors"
	"fmt"

	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// Remove puts a person out of a pack. What this device holds of theirs stays, and all else is void.
func Remove(tx *replica.Tx, pack ontology.PackID, person ontology.PersonID, via ontology.Via) error {
	change := trust.Change{Person: person, Keep: tx.Pack(pack).Logs.TipsOf(person), Via: via}
	_, err := tx.Write(pack, trust.KindRemove, change)
	return err
}

// Leave takes the person out of a pack, on all of their devices.
func Leave(tx *replica.Tx, pack ontology.PackID, via ontology.Via) error {
	return Remove(tx, pack, tx.Me(), via)
}

// SetRank changes a member's rank. A grant never lowers one, so a demotion is a removal and a grant.
func SetRank(tx *replica.Tx, pack ontology.PackID, person ontology.PersonID, rank trust.Rank, via ontology.Via) error {
	m := tx.Pack(pack).Roster().Member(person)
	if m == nil || len(m.Devices) == 0 {
		return errors.New("that person has no device in the pack; invite them again")
	}
	if rank < m.Rank {
		if err := Remove(tx, pack, person, via); err != nil {
			return err
		}
	}
	_, err := tx.Write(pack, trust.KindGrant, trust.Change{Certs: m.Devices[:1], Rank: rank, Via: via})
	return err
}

// HandOver makes another member the owner. The person stays, as an admin.
func HandOver(tx *replica.Tx, pack ontology.PackID, to ontology.PersonID, via ontology.Via) error {
	if err := NeedMain(tx.View, "hand a pack over"); err != nil {
		return err
	}
	if m := tx.Pack(pack).Roster().Member(to); m == nil || len(m.Devices) == 0 {
		return fmt.Errorf("%s has no device in the pack; hand it to another member", to.Short())
	}
	_, err := tx.Write(pack, trust.KindHandover, trust.Change{Person: to, Keep: tx.Pack(pack).Logs.TipsOf(tx.Me()), Via: via})
	return err
}
