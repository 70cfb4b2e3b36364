package mesh

import (
	"context"
	"net"
	"time"

	"github.com/libp2p/go-libp2p/p2p/net/nat"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// startPortMap asks this network's router to pass the port on. The host's own
// mapping would look for a router only once in its life.
func (m *Mesh) startPortMap() (stop func()) {
	ctx, stop := context.WithCancel(m.ctx)
	m.local.setMapped(nil)
	m.wg.Go(func() {
		search, cancel := context.WithTimeout(ctx, nat.DiscoveryTimeout)
		defer cancel()
		router, err := nat.DiscoverNAT(search)
		if err != nil {
			return
		}
		defer router.Close()
		port := m.port
		// A mapping that fails is tried again whenever the others are renewed.
		_, _ = router.AddMapping(ctx, "tcp", port), router.AddMapping(ctx, "udp", port)
		for tick := time.Tick(nat.CacheTime); ctx.Err() == nil; {
			var mapped []ma.Multiaddr
			if outer, ok := router.GetMapping("tcp", port); ok {
				addr, _ := manet.FromNetAddr(net.TCPAddrFromAddrPort(outer))
				mapped = append(mapped, addr)
			}
			if outer, ok := router.GetMapping("udp", port); ok {
				addr, _ := manet.FromNetAddr(net.UDPAddrFromAddrPort(outer))
				mapped = append(mapped, addr.Encapsulate(ma.StringCast("/quic-v1")))
			}
			m.local.setMapped(mapped)
			select {
			case <-ctx.Done():
			case <-tick:
			}
		}
	})
	return stop
}
