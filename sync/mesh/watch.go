package mesh

import (
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/wlynxg/anet"
)

const (
	watchEvery = 2 * time.Second
	// mDNS asks less and less often, so a lost packet could otherwise hide a member for long.
	lanRestartEvery = 5 * time.Minute
)

// watch notices sleep and changes of network, after which connections are dead
// without knowing it and every failed dial deserves another try.
func (m *Mesh) watch() {
	stopLAN, stopPortMap := m.startLAN(), m.startPortMap()
	defer func() { stopLAN(); stopPortMap() }()
	tick := time.NewTicker(watchEvery)
	defer tick.Stop()
	// Round(0) drops the monotonic reading, which stands still during sleep.
	last := time.Now().Round(0)
	lanStarted := last
	for {
		select {
		case <-m.ctx.Done():
			return
		case <-tick.C:
		}
		slept := time.Since(last) > 3*watchEvery
		changed := m.local.refresh(m.host) || slept
		if changed || time.Since(lanStarted) > lanRestartEvery {
			stopLAN()
			stopLAN, lanStarted = m.startLAN(), time.Now()
		}
		if changed {
			stopPortMap()
			stopPortMap = m.startPortMap()
			m.eachKeeper((*keeper).hurry)
			probe(m.ctx, m.host.Network().Conns(), probeTimeout)
		}
		last = time.Now().Round(0)
	}
}

// localAddrs is where the host listens on each interface. libp2p's own list
// lags a change of network by up to a minute.
type localAddrs struct {
	mu     sync.Mutex
	addrs  []ma.Multiaddr
	mapped []ma.Multiaddr // on the router
}

// refresh reads the interfaces again and reports whether anything changed.
func (l *localAddrs) refresh(h host.Host) bool {
	found, err := anet.InterfaceAddrs() // net's own is forbidden on Android
	if err != nil {
		return false
	}
	var interfaces []ma.Multiaddr
	for _, a := range found {
		if addr, err := manet.FromNetAddr(a); err == nil && !manet.IsIP6LinkLocal(addr) {
			interfaces = append(interfaces, addr)
		}
	}
	var addrs []ma.Multiaddr
	for _, listen := range slices.DeleteFunc(h.Network().ListenAddresses(), throughRelay) {
		resolved, _ := manet.ResolveUnspecifiedAddress(listen, interfaces) // none, if no interface has the family
		addrs = append(addrs, resolved...)
	}
	slices.SortFunc(addrs, ma.Multiaddr.Compare)

	l.mu.Lock()
	defer l.mu.Unlock()
	changed := !slices.EqualFunc(l.addrs, addrs, ma.Multiaddr.Equal)
	l.addrs = addrs
	return changed
}

// with adds the local addresses to others.
func (l *localAddrs) with(others []ma.Multiaddr) []ma.Multiaddr {
	l.mu.Lock()
	defer l.mu.Unlock()
	return ma.Unique(slices.Concat(others, l.addrs, l.mapped))
}

func (l *localAddrs) setMapped(addrs []ma.Multiaddr) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.mapped = addrs
}
