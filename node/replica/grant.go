package replica

import (
	"kith/ledger"
	"kith/ontology"
	"kith/trust"
)

// Grant returns the entry that let the person into a pack, or nil if none did.
func (r *Replica) Grant(pack ontology.PackID) ([]byte, error) {
	return r.ownChange(pack, (*trust.Roster).GrantOf)
}

// Revocation returns the last entry that revoked a device of the person's in a pack, or nil.
func (r *Replica) Revocation(pack ontology.PackID) ([]byte, error) {
	return r.ownChange(pack, (*trust.Roster).RevocationOf)
}

func (r *Replica) ownChange(pack ontology.PackID, find func(*trust.Roster, ontology.PersonID) (ledger.Pos, bool)) ([]byte, error) {
	v := r.View()
	p, err := v.shared(pack)
	if err != nil {
		return nil, err
	}
	pos, ok := find(p.Roster(), v.Me())
	if !ok {
		return nil, nil
	}
	e, err := p.Logs.Entry(r.store, pos)
	if err != nil {
		return nil, err
	}
	return e.Bytes(), nil
}
