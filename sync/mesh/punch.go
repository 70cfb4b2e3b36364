package mesh

import (
	"slices"
	"sync"

	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	"github.com/libp2p/go-libp2p/p2p/protocol/identify"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// startPunching runs hole punching where keepers can call it. The host's own
// tries once, and not at all on a connection that opens just after a start.
func (m *Mesh) startPunching() (err error) {
	var started sync.Once
	ids := m.host.(interface{ IDService() identify.IDService }).IDService()
	m.punch, err = holepunch.NewService(m.host, ids, func() []ma.Multiaddr {
		addrs := m.outerAddrs()
		started.Do(func() { addrs = []ma.Multiaddr{circuit} }) // the service starts on its first answer that is not empty
		return addrs
	}, holepunch.DirectDialTimeout(dialTimeout/2))
	return err
}

// outerAddrs are this device's addresses as the internet sees them.
func (m *Mesh) outerAddrs() []ma.Multiaddr {
	addrs := m.host.Addrs()
	m.mu.Lock()
	for _, g := range m.greetings {
		addrs = append(addrs, g.sees)
	}
	m.mu.Unlock()
	return slices.DeleteFunc(m.mode.usable(addrs), func(a ma.Multiaddr) bool { return throughRelay(a) || !manet.IsPublicAddr(a) })
}
