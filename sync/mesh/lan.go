package mesh

import (
	"slices"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/discovery/mdns"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

const lanService = "_kith._udp"

// startLAN announces this device's key and addresses by mDNS, and dials the
// members that it hears. Strangers are not dialled.
func (m *Mesh) startLAN() (stop func()) {
	service := mdns.NewMdnsService(lanHost{m.host, m.local}, lanService, lanListener{m})
	if err := service.Start(); err != nil {
		m.log.Debug("no discovery on this network", "err", err)
	}
	return func() { _ = service.Close() }
}

type lanListener struct{ m *Mesh }

func (l lanListener) HandlePeerFound(found peer.AddrInfo) { l.m.hear(found.ID, found.Addrs) }

// lanHost gives mDNS the interfaces' present addresses in place of libp2p's cached ones.
type lanHost struct {
	host.Host
	local *localAddrs
}

func (h lanHost) Network() network.Network { return lanNetwork{h.Host.Network(), h.local} }

type lanNetwork struct {
	network.Network
	local *localAddrs
}

func (n lanNetwork) InterfaceListenAddresses() ([]ma.Multiaddr, error) {
	return Direct.usable(slices.DeleteFunc(n.local.with(nil), manet.IsIPLoopback)), nil
}
