package sim

import (
	"errors"
	"slices"

	"kith/ledger"
	"kith/node/people"
	"kith/ontology"
)

// A message is a bundle on its way.
type message struct {
	from, to *device
	pack     ontology.PackID
	bundle   ledger.Bundle
}

// admits is the question that sync asks before it seals to a device, or takes from one.
func (d *device) admits(pack ontology.PackID, other *device) bool {
	roster := d.Roster(pack)
	if other.owner == d.owner {
		return roster != nil && !people.Revoked(d.View(), other.cert())
	}
	return roster != nil && roster.Admits(other.cert())
}

func (w *world) gossip(from *device) {
	entries := from.unsent
	from.unsent = nil
	for _, e := range entries {
		var bundle ledger.Bundle
		w.must(from.Bundle(e.PackID(), []*ledger.Entry{e}, func(b ledger.Bundle) error {
			bundle = b
			return nil
		}))
		for _, to := range w.devices {
			if to != from && to.side == from.side && from.admits(e.PackID(), to) {
				m := message{from, to, e.PackID(), bundle}
				w.checkSent(m)
				w.flying = append(w.flying, m)
			}
		}
	}
}

// deliver lands a few messages, in any order. Some are lost, and some come again.
func (w *world) deliver(*device) {
	for n := w.rand.IntN(6); n > 0 && len(w.flying) > 0; n-- {
		i := len(w.flying) - 1 - w.rand.IntN(min(len(w.flying), 12))
		m := w.flying[i]
		if !w.oneIn(4) {
			w.flying = slices.Delete(w.flying, i, i+1)
		}
		if !w.oneIn(5) && m.to.admits(m.pack, m.from) && w.take(m) {
			w.tell("%v hears gossip from %v", m.to, m.from)
			w.tend(m.to)
		}
	}
}

// take ingests a message, and reports whether it brought anything.
func (w *world) take(m message) bool {
	var opened ledger.Opened
	for _, raw := range m.bundle.Entries {
		if w.checked[string(raw)] == nil {
			e, err := ledger.Verify(raw)
			w.must(err)
			w.signed(e)
		}
		opened.Entries = append(opened.Entries, w.checked[string(raw)])
	}
	for _, raw := range m.bundle.Bodies {
		body, err := ontology.ParseBody(raw)
		w.must(err)
		opened.Bodies = append(opened.Bodies, body)
	}
	receipt, err := m.to.Ingest(m.pack, m.from.owner.id, opened)
	w.must(err)
	for _, refusal := range receipt.Refused {
		if !errors.Is(refusal, ledger.ErrDangling) {
			w.fail("promise 4: %v refuses what %v accepted: %v", m.to, m.from, refusal)
		}
	}
	return receipt.New+receipt.Bodies > 0
}

func (w *world) signed(e *ledger.Entry) {
	w.checked[string(e.Bytes())] = e
	w.entries = append(w.entries, e)
}

// pull is one exchange of catch-up. One that breaks off delivers only a part.
func (w *world) pull(to, from *device, pack ontology.PackID, breaks bool) bool {
	m := message{from: from, to: to, pack: pack}
	gaps, err := to.Gaps(pack, 0)
	w.must(err)
	if len(gaps) == 0 && !breaks && slices.Equal(to.Tips(pack), from.Tips(pack)) {
		return false
	}
	have, err := to.Have(pack, from.Tips(pack))
	w.must(err)
	if breaks { // it also asks for what it has no right to
		for _, it := range w.items {
			gaps = append(gaps, it.ID)
		}
	}
	w.must(from.Serve(w.t.Context(), pack, have, gaps, func(b ledger.Bundle) error {
		m.bundle.Entries, m.bundle.Bodies = append(m.bundle.Entries, b.Entries...), append(m.bundle.Bodies, b.Bodies...)
		return nil
	}))
	w.checkSent(m)
	if breaks {
		m.bundle.Entries = m.bundle.Entries[:w.rand.IntN(len(m.bundle.Entries)+1)]
		m.bundle.Bodies = m.bundle.Bodies[:w.rand.IntN(len(m.bundle.Bodies)+1)]
	}
	return w.take(m)
}

// catchUp has one device ask another about each pack, if each accepts the other.
func (w *world) catchUp(to, from *device, breaks bool) (news bool) {
	// The personal pack comes first, and may name more.
	for _, pack := range append([]ontology.PackID{to.View().Personal()}, w.packs...) {
		if to == from || to.Roster(pack) == nil || from.Roster(pack) == nil || !to.admits(pack, from) && to.guides[pack] != from {
			continue
		}
		if !from.admits(pack, to) && w.hearsOut(from, to, pack) && w.pull(from, to, pack, false) {
			w.tell("%v hears %v out", from, to)
			w.tend(from)
			news = true
		}
		if !from.admits(pack, to) {
			continue
		}
		grew := w.pull(to, from, pack, breaks)
		if !breaks && to.guides[pack] == from {
			delete(to.guides, pack)
		}
		if grew {
			w.tell("%v catches up from %v on %s (broken off: %v)", to, from, w.nameOf(pack), breaks)
			w.tend(to)
			news = true
		}
	}
	return news
}

// hearsOut reports whether a stranger shows an entry that is a reason to ask it for more.
func (w *world) hearsOut(d, stranger *device, pack ontology.PackID) bool {
	foreseen := func(raw []byte, err error) bool {
		w.must(err)
		e := w.checked[string(raw)]
		return e != nil && d.Roster(pack).Foresees(e, stranger.cert())
	}
	return foreseen(stranger.Grant(pack)) || foreseen(stranger.Revocation(pack))
}

func (w *world) meet(d *device) {
	other := pick(w, where(w.devices, func(o *device) bool { return o.side == d.side }))
	w.catchUp(d, other, w.oneIn(4))
	w.catchUp(other, d, w.oneIn(4))
}

func (w *world) partition(*device) {
	sides := 1 + w.rand.IntN(3)
	for _, d := range w.devices {
		d.side = w.rand.IntN(sides)
	}
}

// heal lets everyone reach everyone, until nothing more flows.
func (w *world) heal() {
	w.tell("the network heals")
	for _, d := range w.devices {
		w.tend(d)
	}
	for round, news := 0, true; news; round++ {
		if news = false; round == 20 {
			w.fail("promise 4: the devices never go quiet")
		}
		for _, to := range w.devices {
			for _, from := range w.devices {
				news = w.catchUp(to, from, false) || news
			}
		}
	}
}
