package people

import (
	"cmp"

	"kith/ledger"
	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// maxVoid bounds how far back from its end a revoked device's log is searched for lapses.
const maxVoid = 10_000

// A Lapse is a decision of the person's that a revocation voided, and that has not been made again.
type Lapse struct {
	Pack   ontology.PackID
	Entry  ontology.Hash
	Device ontology.DeviceID
	At     int64
	// Kind is the entry's.
	Kind string
	// Person and Rank are of a membership entry. A removal with a rank is a demotion.
	Person ontology.PersonID
	Rank   trust.Rank
	// Item is of an act.
	Item ontology.ID
	// Overtaken is set if it was no revocation that voided it, but a handover on another device.
	Overtaken bool
}

// Lapses returns the removals, grants, handovers, retractions and forgettings
// that lie past the cut-off of a revoked device. A thief's are among them.
func Lapses(v *replica.View) ([]Lapse, error) {
	var all []Lapse
	for _, p := range v.Packs() {
		for _, pos := range p.Roster().Overtaken(v.Me()) {
			e, err := v.Entry(p, pos)
			if err != nil {
				return nil, err
			}
			undone, _ := lapsedChange(p.Roster(), e, Lapse{Pack: p.ID, Entry: e.Hash, Device: e.Device, At: e.Time, Kind: e.Kind, Overtaken: true}, Lapse{})
			all = append(all, undone...)
		}
		if len(p.Roster().Revocations(v.Me())) == 0 {
			continue
		}
		seen := map[ontology.Hash]bool{} // branches share their start
		for _, tip := range p.Logs.TipsOf(v.Me()) {
			var granted Lapse // by the entry after this one
			var failed error
			err := v.Back(p, tip, func(e *ledger.Entry, pos ledger.Pos) bool {
				if seen[e.Hash] || tip.Seq-e.Seq >= maxVoid || !p.Roster().Judge(e, pos).Revoked {
					return false
				}
				seen[e.Hash] = true
				l := Lapse{Pack: p.ID, Entry: e.Hash, Device: e.Device, At: e.Time, Kind: e.Kind}
				var undone []Lapse
				if trust.IsChange(e.Kind) {
					undone, granted = lapsedChange(p.Roster(), e, l, granted)
				} else {
					undone, failed = lapsedAct(v, e, l)
					granted = Lapse{}
				}
				all = append(all, undone...)
				return failed == nil
			})
			if err = cmp.Or(err, failed); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

func lapsedChange(r *trust.Roster, e *ledger.Entry, l, granted Lapse) (undone []Lapse, grant Lapse) {
	var c trust.Change
	if ontology.Decode(e.Payload, &c) != nil {
		return nil, grant
	}
	var lapsed bool
	switch l.Person = c.Person; e.Kind {
	case trust.KindGrant:
		l.Person, l.Rank = c.Certs[0].Person, c.Rank
		lapsed, grant = r.Rank(l.Person) < l.Rank && !r.Member(l.Person).Removed, l
	case trust.KindRemove:
		if granted.Person == l.Person {
			l.Rank = granted.Rank
		}
		lapsed = r.Rank(l.Person) > l.Rank
	case trust.KindHandover:
		lapsed = r.Owner() == e.Person
	}
	if lapsed {
		undone = append(undone, l)
	}
	return undone, grant
}

func lapsedAct(v *replica.View, e *ledger.Entry, l Lapse) (undone []Lapse, err error) {
	var act ontology.Act
	action := ontology.Action(e.Kind)
	if action != ontology.Retract && action != ontology.Forget || ontology.Decode(e.Payload, &act) != nil {
		return nil, nil
	}
	for _, t := range act.Targets {
		rec, err := v.Record(t.Item)
		if err != nil {
			return nil, err
		}
		st := rec.In(l.Pack)
		back := st != nil && st.State != ontology.Retracted && st.State != ontology.Void
		if action == ontology.Forget {
			back = len(rec.Standings) > 0 && !rec.Forgotten()
		}
		if l.Item = t.Item; back {
			undone = append(undone, l)
		}
	}
	return undone, nil
}
