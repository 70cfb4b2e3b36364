package catchup

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"kith/ledger"
	"kith/ontology"
	"kith/sync/mesh"
	"kith/sync/relay"
	"kith/trust"
)

// The mailbox is catch-up, slowly. A device leaves each member a note of its
// tips, and whoever sees that a member is behind leaves it parcels: the same
// sealed bundles that a stream would carry.
const (
	notes   = "kith mailbox notes v1"
	parcels = "kith mailbox parcels v1"

	// A member who is connected hears the tips anyway, so its note may be this old.
	noteAge = 10 * time.Minute
)

type note struct {
	Intro *introduction `cbor:"1,keyasint"`
	Tips  []ledger.Tip  `cbor:"2,keyasint"`
	Gaps  []ontology.ID `cbor:"3,keyasint,omitempty"`
}

// thread names one kind of letter between two devices. The relay cannot tell
// from it which letters belong to one pack.
func thread(kind string, pack ontology.PackID, from, to ontology.DeviceID) [8]byte {
	sum := ontology.Digest(kind, slices.Concat(pack[:], from[:], to[:]))
	return [8]byte(sum[:8])
}

// A route is what has passed between this device and one other at one relay.
type route struct {
	told   uint32    // the epoch of this device's last note
	toldAt time.Time // zero if there is none

	stamp int64         // of its last note
	gaps  []ontology.ID // that the note asked for, until they are left
	left  []ledger.Tip  // covered by the parcels that are there
	tidy  bool          // no parcels are there but those
	full  time.Time     // when the mailbox last had no room
}

func (c *courier) route(l *link) *route {
	if c.routes[l] == nil {
		c.routes[l] = new(route)
	}
	return c.routes[l]
}

// collect reads a letter if it is a member's. Any other is left to expire.
func (c *courier) collect(ctx context.Context, letter relay.Letter) error {
	for _, p := range c.packs() {
		switch letter.Slot.Thread {
		case thread(notes, p.id, letter.From, c.s.self.Device()):
			return c.readNote(ctx, p, letter)
		case thread(parcels, p.id, letter.From, c.s.self.Device()):
			return c.openParcel(ctx, p, letter)
		}
	}
	return nil
}

// readNote leaves the note where it is, to be read again after a restart.
func (c *courier) readNote(ctx context.Context, p *pack, letter relay.Letter) error {
	from := mesh.PeerID(letter.From)
	if l := p.link(from); l != nil && c.route(l).stamp == letter.Stamp {
		return nil
	}
	envelope, err := c.box.Get(ctx, letter)
	if err != nil {
		return err
	}
	var n note
	if message, err := c.s.self.Unseal(envelope); err != nil || ontology.Decode(message, &n) != nil {
		return c.box.Remove(ctx, letter)
	}
	if l := c.s.greet(p.id, from, n.Intro); l != nil {
		if !c.s.mesh.Connected(from) {
			l.learn(n.Tips, slices.Equal(n.Tips, c.s.replica.Tips(p.id)))
		}
		r := c.route(l)
		*r = route{told: r.told, toldAt: r.toldAt, stamp: letter.Stamp, gaps: n.Gaps}
	}
	return nil
}

func (c *courier) openParcel(ctx context.Context, p *pack, letter relay.Letter) error {
	l := p.link(mesh.PeerID(letter.From))
	if l == nil {
		return nil
	}
	envelope, err := c.box.Get(ctx, letter)
	if err != nil {
		return err
	}
	if _, _, err := l.ingest(l.open(envelope)); err != nil && !errors.Is(err, errGarbage) {
		return err
	}
	return c.box.Remove(ctx, letter)
}

// leaveAll brings every member's mail up to date. Members who are connected
// get no parcels, unless this device is about to go.
func (c *courier) leaveAll(ctx context.Context, closing bool) (full error) {
	var links []*link
	for _, p := range c.packs() {
		links = append(links, p.allLinks()...)
	}
	maps.DeleteFunc(c.routes, func(l *link, _ *route) bool { return l.ctx.Err() != nil })
	for _, l := range links {
		away, epoch := closing || !c.s.mesh.Connected(l.peer), l.p.epoch.Load()
		err := c.leaveNote(ctx, l, away)
		if err == nil && away {
			err = c.leaveParcels(ctx, l)
		}
		c.mu.Lock()
		if delete(c.served, l); err == nil && away {
			c.served[l] = epoch
		}
		c.mu.Unlock()
		if errors.Is(err, relay.ErrFull) {
			full = err
		} else if err != nil && !errors.Is(err, errRefused) {
			return err
		}
	}
	return full
}

func (c *courier) leaveNote(ctx context.Context, l *link, away bool) error {
	r, p, to := c.route(l), l.p, l.cert()
	now := p.epoch.Load()
	if now == r.told && !r.toldAt.IsZero() || !away && time.Since(r.toldAt) < noteAge || !p.admits(to) {
		return nil
	}
	n := note{Intro: c.s.introduce(p.id), Tips: c.s.replica.Tips(p.id)}
	var err error
	if n.Gaps, err = c.s.replica.Gaps(p.id, 0); err != nil {
		return err
	}
	envelope, err := trust.Seal([]trust.Cert{*to}, ontology.Encode(&n))
	if err != nil {
		return err
	}
	err = c.box.Put(ctx, to.Device(), relay.Slot{Thread: thread(notes, p.id, c.s.self.Device(), to.Device())}, envelope)
	if err == nil {
		r.told, r.toldAt = now, time.Now()
	}
	return err
}

func (c *courier) leaveParcels(ctx context.Context, l *link) error {
	r, p, to := c.route(l), l.p, l.cert().Device()
	if time.Since(r.full) < time.Hour {
		return relay.ErrFull
	}
	slot := relay.Slot{Thread: thread(parcels, p.id, c.s.self.Device(), to), Number: uint64(time.Now().UnixNano())}
	if !r.tidy {
		if err := c.box.Withdraw(ctx, to, slot.Thread); err != nil {
			return err
		}
		r.left = nil
	}
	l.mu.Lock()
	theirs := l.theirs
	l.mu.Unlock()
	mine := c.s.replica.Tips(p.id)
	_, held, err := p.lacks(theirs)
	if err != nil {
		return err
	}
	// A longer log that is not here most likely continues the one that is. If it
	// is a fork, that shows once it has come, so the guess is not remembered.
	longer := lengths(without(theirs, held))
	guessed := slices.DeleteFunc(slices.Clone(mine), func(t ledger.Tip) bool { return t.Seq >= longer[t.Device] })

	err = l.seal(ctx, slices.Concat(held, guessed, r.left), r.gaps, func(envelope []byte) error {
		slot.Number++
		return c.box.Put(ctx, to, slot, envelope)
	})
	if r.tidy = err == nil; r.tidy {
		r.left, r.gaps = without(mine, guessed), nil
	} else if errors.Is(err, relay.ErrFull) {
		r.full = time.Now()
	}
	return err
}
