package mesh

import (
	"context"
	"sync/atomic"

	"github.com/libp2p/go-libp2p"
	dht "github.com/libp2p/go-libp2p-kad-dht"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/host/autorelay"
)

// publicNetwork finds members through the libp2p DHT, and borrows its servers
// as relays. Those carry too little to sync, but enough to punch a hole.
type publicNetwork struct {
	dht atomic.Pointer[dht.IpfsDHT]
}

func (p *publicNetwork) option() libp2p.Option {
	return libp2p.EnableAutoRelayWithPeerSource(p.servers, autorelay.WithBootDelay(dialTimeout))
}

func (p *publicNetwork) join(ctx context.Context, h host.Host, bootstrap []peer.AddrInfo) error {
	if len(bootstrap) == 0 {
		bootstrap = dht.GetDefaultBootstrapPeerAddrInfos()
	}
	// A client stores nothing for strangers and answers none of their queries.
	d, err := dht.New(h, dht.Mode(dht.ModeClient), dht.BootstrapPeers(bootstrap...))
	if err != nil {
		return err
	}
	p.dht.Store(d)
	return d.Bootstrap(ctx)
}

func (p *publicNetwork) servers(_ context.Context, n int) <-chan peer.AddrInfo {
	out := make(chan peer.AddrInfo, n)
	defer close(out)
	if d := p.dht.Load(); d != nil {
		ids := d.RoutingTable().ListPeers()
		for _, id := range ids[:min(n, len(ids))] {
			out <- d.Host().Peerstore().PeerInfo(id)
		}
	}
	return out
}

func (p *publicNetwork) connect(ctx context.Context, h host.Host, id peer.ID) error {
	found, err := p.dht.Load().FindPeer(ctx, id)
	if err != nil {
		return errNotFound
	}
	if err := h.Connect(ctx, found); err != nil {
		return err
	}
	// A borrowed relay's connection counts only once a hole is punched, which this waits for.
	s, err := h.Network().NewStream(ctx, id)
	if err != nil {
		return err
	}
	return s.Reset()
}

func (p *publicNetwork) close() error {
	if p == nil || p.dht.Load() == nil {
		return nil
	}
	return p.dht.Load().Close()
}
