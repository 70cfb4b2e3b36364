package mesh

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/time/rate"
)

// A Group is devices that share a pack, and the relays that they meet at.
type Group struct {
	Devices []peer.ID
	Relays  []Relay
}

// A keeper holds the connection to one member or relay.
type keeper struct {
	id    peer.ID
	relay *Relay // set if the peer is a relay
	stop  context.CancelFunc
	woken chan struct{}
	heard *rate.Limiter // of word from others, since anyone on the LAN can give it

	mu        sync.Mutex
	via       []Relay
	since     time.Time // when the present run of failures began
	trouble   error
	abortDial context.CancelFunc
}

// Set names everyone to stay connected to. Whoever was named before and is not
// now is hung up on.
func (m *Mesh) Set(groups []Group) {
	via := map[peer.ID][]Relay{}
	relays := map[peer.ID]*Relay{}
	for _, g := range groups {
		for _, id := range g.Devices {
			via[id] = append(via[id], g.Relays...)
		}
		for _, r := range g.Relays {
			relays[r.ID] = &r
		}
	}
	for id := range relays {
		if _, member := via[id]; member { // a pack cannot turn another pack's member into its relay
			delete(relays, id)
		} else {
			via[id] = nil
		}
	}
	delete(via, m.host.ID())

	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return
	}
	for id, k := range m.kept {
		if _, ok := via[id]; !ok || !k.relay.same(relays[id]) {
			k.stop()
			delete(m.kept, id)
			m.host.ConnManager().Unprotect(id, "kith")
			if !ok {
				m.wg.Go(func() { _ = m.host.Network().ClosePeer(id) })
			}
		}
	}
	for id, through := range via {
		if k := m.kept[id]; k != nil {
			k.setVia(through)
			continue
		}
		ctx, stop := context.WithCancel(m.ctx)
		k := &keeper{
			id: id, relay: relays[id], via: through, stop: stop, since: time.Now(),
			woken: make(chan struct{}, 1), heard: rate.NewLimiter(heardPerSecond, maxAddrs),
		}
		m.kept[id] = k
		m.host.ConnManager().Protect(id, "kith")
		if k.relay != nil {
			m.wg.Go(func() { m.keepRelay(ctx, k) })
		} else {
			m.wg.Go(func() { m.keepMember(ctx, k) })
		}
	}
}

// IsMember reports whether [Mesh.Set] last named id as a device.
func (m *Mesh) IsMember(id peer.ID) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	k := m.kept[id]
	return k != nil && k.relay == nil
}

func (m *Mesh) keepMember(ctx context.Context, k *keeper) {
	var tended connSet
	for up := false; ctx.Err() == nil; {
		was := up
		if up = m.Connected(k.id); up || was {
			m.mu.Lock()
			addrs := m.greetings[k.id].listens
			m.mu.Unlock()
			m.book.saw(k.id, addrs)
			k.note(nil)
		}
		switch {
		case up:
			k.sleep(ctx, m.tend(ctx, k.id, &tended))
		case was: // a peer that accepts and hangs up must not set off a tight loop
			k.sleep(ctx, k.backoff())
		default:
			err := k.attempt(ctx, func(ctx context.Context, via []Relay) error {
				p := m.book.page(k.id)
				return m.Connect(ctx, k.id, slices.Concat(p.Own, p.Heard), via)
			})
			if up = err == nil; !up {
				k.sleep(ctx, k.backoff())
			}
		}
	}
}

// attempt runs one dial that hurry can cut short, and notes how it went.
func (k *keeper) attempt(ctx context.Context, dial func(context.Context, []Relay) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	k.mu.Lock()
	k.abortDial = cancel
	via := k.via
	k.mu.Unlock()
	err := dial(ctx, via)
	if ctx.Err() == nil {
		k.note(err)
	}
	return err
}

func (k *keeper) note(trouble error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.trouble = trouble; trouble == nil {
		k.since = time.Now()
	}
}

// backoff is a tenth of the outage so far, so that a short break heals fast and
// a long absence costs little. Jitter keeps two devices from dialling in step.
func (k *keeper) backoff() time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	d := min(max(time.Since(k.since)/10, minRedial), maxRedial)
	return d/2 + rand.N(d/2)
}

func (k *keeper) sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-k.woken:
	case <-time.After(d):
	}
}

func (k *keeper) wake() {
	select {
	case k.woken <- struct{}{}:
	default:
	}
}

// hurry starts over, because something has changed that may let a dial through.
func (k *keeper) hurry() {
	k.mu.Lock()
	k.since = time.Now()
	if k.abortDial != nil {
		k.abortDial()
	}
	k.mu.Unlock()
	k.wake()
}

func (k *keeper) setVia(via []Relay) {
	k.mu.Lock()
	same := slices.EqualFunc(k.via, via, func(a, b Relay) bool { return a.same(&b) })
	k.via = via
	k.mu.Unlock()
	if !same {
		k.hurry()
	}
}
