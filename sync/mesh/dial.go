package mesh

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	ma "github.com/multiformats/go-multiaddr"
)

// Connect tries every way to id at once: its addresses, each relay and, in
// Public mode, the DHT. Its error says what was tried and what happened.
func (m *Mesh) Connect(ctx context.Context, id peer.ID, addrs []ma.Multiaddr, via []Relay) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	var (
		wg    sync.WaitGroup
		mu    sync.Mutex
		tried = map[string][]string{} // places, by what happened there
	)
	try := func(place string, dial func() error) {
		wg.Go(func() {
			err := dial()
			if err == nil {
				cancel()
				return
			}
			m.log.Debug("a dial failed", "at", place, "error", err)
			mu.Lock()
			defer mu.Unlock()
			tried[explain(err)] = append(tried[explain(err)], place)
		})
	}

	m.clearBackoff(id)
	if addrs = slices.DeleteFunc(slices.Clone(addrs), func(a ma.Multiaddr) bool { return !m.mode.allows(a) }); len(addrs) > 0 {
		try(places(addrs), func() error { return m.host.Connect(ctx, peer.AddrInfo{ID: id, Addrs: addrs}) })
	}
	for _, r := range via {
		try("the relay at "+r.String(), func() error {
			if err := m.enter(ctx, r); err != nil {
				return err
			}
			if m.host.Connect(ctx, peer.AddrInfo{ID: id, Addrs: r.circuits()}) != nil {
				return errNotAtRelay
			}
			return nil
		})
	}
	if m.public != nil {
		try("the public network", func() error { return m.public.connect(ctx, m.host, id) })
	}
	wg.Wait()

	if m.Connected(id) {
		return nil
	}
	if len(tried) == 0 {
		return fmt.Errorf("no address is known that KITH_NETWORK=%s may dial", m.mode)
	}
	var parts []string
	for _, what := range slices.Sorted(maps.Keys(tried)) {
		parts = append(parts, strings.Join(tried[what], ", ")+": "+what)
	}
	return errors.New("tried " + strings.Join(parts, "; "))
}

// clearBackoff lifts libp2p's own wait of up to five minutes: keepers pace the dials.
func (m *Mesh) clearBackoff(id peer.ID) { m.host.Network().(*swarm.Swarm).Backoff().Clear(id) }

var (
	errNotAtRelay = errors.New("the device is not connected to it")
	errNotFound   = errors.New("the device was not found")
)

// explain puts a dial's error in kith's own words: libp2p's may quote a peer.
func explain(err error) string {
	for _, ours := range []error{errNotAtRelay, errNotFound, ErrRelayRefused, errRelayFull} {
		if errors.Is(err, ours) {
			return ours.Error()
		}
	}
	switch {
	case errors.As(err, new(sec.ErrPeerIDMismatch)):
		return "another device answers there"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "nothing is listening"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		return "no route"
	case errors.Is(err, swarm.ErrNoAddresses), errors.Is(err, swarm.ErrNoGoodAddresses):
		return "not an address that this KITH_NETWORK may dial"
	}
	return "no answer"
}

// places names addresses as host:port, once for both transports.
func places(addrs []ma.Multiaddr) string {
	var out []string
	for _, a := range addrs {
		if len(a) < 2 {
			continue
		}
		format := "%s:%s"
		if a[0].Code() == ma.P_IP6 {
			format = "[%s]:%s"
		}
		// A peer chooses a DNS name, so it is escaped like any other text.
		quoted := fmt.Sprintf("%+q", fmt.Sprintf(format, a[0].Value(), a[1].Value()))
		if place := quoted[1 : len(quoted)-1]; !slices.Contains(out, place) {
			out = append(out, place)
		}
	}
	return strings.Join(out, ", ")
}

// Reach is how a member or a relay stands.
type Reach struct {
	Connected bool
	Relayed   bool
	Addr      string    // host:port of the peer, or of the relay in between
	Seen      time.Time // zero if it never was
	Trouble   error     // why the last dial failed
}

// Reach says how id is connected, or why it is not.
func (m *Mesh) Reach(id peer.ID) Reach {
	r := Reach{Seen: m.book.page(id).Seen}
	m.mu.Lock()
	k := m.kept[id]
	m.mu.Unlock()
	if k != nil {
		k.mu.Lock()
		r.Trouble = k.trouble
		k.mu.Unlock()
	}
	if conns := Conns(m.host, id); len(conns) > 0 {
		r.Connected, r.Relayed, r.Seen = true, relayed(conns[0]), time.Now()
		r.Addr = places([]ma.Multiaddr{conns[0].RemoteMultiaddr()})
	}
	if r.Connected && k != nil && k.relay == nil {
		r.Trouble = nil
	}
	return r
}
