package replica

import "kith/ontology"

// Grant returns the entry that let the person into a pack, or nil if none did.
func (r *Replica) Grant(pack ontology.PackID) ([]byte, error) {
	v := r.View()
	p, err := v.shared(pack)
	if err != nil {
		return nil, err
	}
	pos, ok := p.Roster().GrantOf(v.Me())
	if !ok {
		return nil, nil
	}
	e, err := p.Logs.Entry(r.store, pos)
	if err != nil {
		return nil, err
	}
	return e.Bytes(), nil
}
