package replica

import "kith/ledger"

// copiedPrefix marks each key of this home's under which another home has signed.
const copiedPrefix = "/copied/"

// Copied reports whether another home is known to have this device's key.
func (v *View) Copied() (bool, error) {
	mark, err := v.store.Get(copiedPrefix + v.Identity.Device().String())
	return mark != nil, err
}

// Entry returns the entry at a position in a pack's logs.
func (v *View) Entry(p *Pack, pos ledger.Pos) (*ledger.Entry, error) {
	return p.Logs.Entry(v.store, pos)
}

// Back visits the entry that a tip names and then those before it, for as long
// as visit returns true. It does not see the entries of an open transaction.
func (v *View) Back(p *Pack, tip ledger.Tip, visit func(*ledger.Entry, ledger.Pos) bool) error {
	for tip.Seq > 0 {
		pos, held, err := p.Logs.Find(v.store, tip)
		if err != nil || !held {
			return err
		}
		e, err := p.Logs.Entry(v.store, pos)
		if err != nil || !visit(e, pos) {
			return err
		}
		tip.Seq, tip.Hash = e.Seq-1, e.Prev
	}
	return nil
}
