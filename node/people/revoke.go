package people

import (
	"errors"
	"slices"

	"kith/ledger"
	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// Against returns the revocation that puts a device out, with everything that
// its holder could certify.
func Against(v *replica.View, c *trust.Cert) (trust.Revocation, error) {
	own := &v.Identity.Cert
	r := trust.Revocation{Count: own.Count}
	if err := NeedMain(v, "revoke a device"); err != nil {
		return r, err
	}
	linked, ok := c.Linked()
	switch {
	case c.Device() == own.Device():
		return r, errors.New("that is this device; to retire it, run `kith device recover` on another, and revoke it there")
	case ok:
		r.Devices = []ontology.DeviceID{linked}
	case c.Count < own.Count:
		r.Older = true
	default:
		return r, errors.New("that is a main device too, so only the recovery code outranks it; run `kith device recover`, then revoke it")
	}
	return r, nil
}

// Revoke writes a revocation to every pack. What this device holds of the
// revoked devices' logs stays, up to their first entry dated since or later if
// since is not zero. All else is void.
func Revoke(tx *replica.Tx, r trust.Revocation, now, since int64, via ontology.Via) error {
	personal := trust.Change{Devices: r.Devices, Older: r.Older, Before: ontology.Sooner(now, since), Via: via}
	for _, p := range tx.Packs() {
		if p.Logs.Len() == 0 {
			continue
		}
		keep, _, err := cutoff(tx.View, p, &r, since)
		if err != nil {
			return err
		}
		if p.ID == tx.Personal() {
			personal.Keep = keep
			continue
		}
		personal.Cutoffs = append(personal.Cutoffs, trust.Cutoff{Pack: p.ID, Keep: keep})
		if p.Roster().Admits(&tx.Identity.Cert) {
			if _, err := tx.Write(p.ID, trust.KindRevoke, trust.Change{Devices: r.Devices, Older: r.Older, Keep: keep, Via: via}); err != nil {
				return err
			}
		}
	}
	_, err := tx.Write(tx.Personal(), trust.KindRevoke, personal)
	return err
}

// Dropped counts the entries held here that [Revoke] would void for their dates.
func Dropped(v *replica.View, r trust.Revocation, since int64) (total uint64, err error) {
	for _, p := range v.Packs() {
		_, dropped, err := cutoff(v, p, &r, since)
		if err != nil {
			return 0, err
		}
		total += dropped
	}
	return total, nil
}

// cutoff returns the last entries to keep of the logs that a revocation bears on.
func cutoff(v *replica.View, p *replica.Pack, r *trust.Revocation, since int64) (keep []ledger.Tip, dropped uint64, err error) {
	certs := p.Roster().Certs(v.Me())
	for _, tip := range p.Logs.TipsOf(v.Me()) {
		if !slices.ContainsFunc(certs, func(c trust.Cert) bool { return c.Device() == tip.Device && r.Applies(&c) }) {
			continue
		}
		last := tip
		if since != 0 {
			// The whole log is read, since a later entry may bear an earlier date.
			err := v.Back(p, tip, func(e *ledger.Entry, _ ledger.Pos) bool {
				if e.Time >= since {
					last.Seq, last.Hash = e.Seq-1, e.Prev
				}
				return true
			})
			if err != nil {
				return nil, 0, err
			}
		}
		if dropped += tip.Seq - last.Seq; last.Seq > 0 {
			keep = append(keep, last)
		}
	}
	return keep, dropped, nil
}

// Repeat tells each pack of the revocations that it has not heard: one that was
// joined later, or by another device. Only a main device can. It reports
// whether a pack must first catch up, as caughtUp tells.
func Repeat(tx *replica.Tx, caughtUp func(ontology.PackID) bool) (waits bool, err error) {
	own := &tx.Identity.Cert
	for _, r := range tx.Pack(tx.Personal()).Roster().Revocations(tx.Me()) {
		if !own.Main() || r.Count != own.Count {
			continue
		}
		for _, p := range writable(tx.View) {
			if p.Roster().Heard(tx.Me(), &r) {
				continue
			}
			change := trust.Change{Devices: r.Devices, Older: r.Older, Via: ontology.ViaRule}
			switch i := slices.IndexFunc(r.Cutoffs, func(c trust.Cutoff) bool { return c.Pack == p.ID }); {
			case i >= 0:
				change.Keep = r.Cutoffs[i].Keep
			case r.Older && !caughtUp(p.ID):
				waits = true
				continue
			case r.Older:
				// A recovered home comes late to its own packs. To keep nothing would void their whole past.
				if change.Keep, _, err = cutoff(tx.View, p, &r, r.Before); err != nil {
					return waits, err
				}
			}
			// The cut-off may name entries that have yet to come here.
			if _, err := tx.Write(p.ID, trust.KindRevoke, change); errors.Is(err, ledger.ErrDangling) {
				waits = true
			} else if err != nil {
				return waits, err
			}
		}
	}
	return waits, nil
}
