package replica

import (
	"crypto/rand"
	"slices"

	"kith/ledger"
	"kith/ontology"
	"kith/trust"
)

// Write signs an entry onto this device's log in a pack, with the bodies that
// it brings. It fails if the person has no right to it, as peers would refuse it.
func (tx *Tx) Write(pack ontology.PackID, kind string, payload any, bodies ...ontology.Body) (*ledger.Entry, error) {
	if kind != trust.KindDevices {
		if err := tx.Introduce(pack); err != nil {
			return nil, err
		}
	}
	in, err := tx.open(pack)
	if err != nil {
		return nil, err
	}
	header := in.Logs.Next(tx.Identity.Device())
	header.Heads = in.History.Heads()
	e, err := tx.sign(header, kind, payload)
	if err != nil {
		return nil, err
	}
	in.bodies = append(in.bodies, bodies...)
	return e, tx.acceptOwn(in, e)
}

func (tx *Tx) sign(h ledger.Header, kind string, payload any) (*ledger.Entry, error) {
	h.Person, h.Time, h.Kind, h.Payload = tx.Me(), tx.replica.opts.Now().UnixMilli(), kind, ontology.Encode(payload)
	return ledger.Sign(h, tx.Identity.Signing)
}

func (tx *Tx) acceptOwn(in *intake, e *ledger.Entry) error {
	if err := tx.accept(in, e, ledger.MaxBranches); err != nil {
		return err
	}
	if in.ID != tx.Local() {
		if tx.update.Written == nil {
			tx.update.Written = map[ontology.PackID][]*ledger.Entry{}
		}
		tx.update.Written[in.ID] = append(tx.update.Written[in.ID], e)
	}
	return nil
}

// Introduce tells a pack of this device and of the given others of the
// person's, unless it knows them.
func (tx *Tx) Introduce(pack ontology.PackID, others ...trust.Cert) error {
	certs := append([]trust.Cert{tx.Identity.Cert}, others...)
	if p := tx.Pack(pack); p != nil {
		certs = slices.DeleteFunc(certs, func(c trust.Cert) bool { return p.Roster().Knows(&c) })
	}
	if len(certs) == 0 {
		return nil
	}
	_, err := tx.Write(pack, trust.KindDevices, trust.Change{Certs: certs})
	return err
}

// Create makes a pack that the person owns, and follows it.
func (tx *Tx) Create(name string, via ontology.Via) (ontology.PackID, error) {
	change := trust.Change{Name: name, Certs: []trust.Cert{tx.Identity.Cert}, Nonce: []byte(rand.Text()), Via: via}
	e, err := tx.sign(ledger.Header{Seq: 1}, trust.KindCreate, change)
	if err != nil {
		return ontology.PackID{}, err
	}
	pack := e.PackID()
	if err := tx.Follow(pack, name, via); err != nil {
		return pack, err
	}
	in, err := tx.open(pack)
	if err != nil {
		return pack, err
	}
	return pack, tx.acceptOwn(in, e)
}

// Act writes an act to a pack's logs, as one entry for each [ontology.MaxTargets] items.
func (tx *Tx) Act(log ontology.PackID, action ontology.Action, act ontology.Act, bodies ...ontology.Body) error {
	for targets := range slices.Chunk(act.Targets, ontology.MaxTargets) {
		act.Targets = targets
		if err := act.Check(action); err != nil {
			return err
		}
		if _, err := tx.Write(log, string(action), &act, bodies...); err != nil {
			return err
		}
		bodies = nil
	}
	return nil
}

// Rekey makes the transaction, and all later ones, sign as another device of the same person's.
func (tx *Tx) Rekey(id *trust.Identity) error {
	tx.Identity = id
	return tx.Introduce(tx.Personal())
}
