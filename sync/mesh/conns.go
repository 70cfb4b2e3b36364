package mesh

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/ping"
	ma "github.com/multiformats/go-multiaddr"
	"github.com/multiformats/go-multistream"
)

var circuit = ma.StringCast("/p2p-circuit")

func relayed(c network.Conn) bool { return throughRelay(c.RemoteMultiaddr()) }

func throughRelay(a ma.Multiaddr) bool {
	_, err := a.ValueForProtocol(ma.P_CIRCUIT)
	return err == nil
}

// A connSet is the connections to one member, as last looked over.
type connSet []network.Conn

// tend looks over the connections to a member, and says when to look again.
func (m *Mesh) tend(ctx context.Context, id peer.ID, last *connSet) time.Duration {
	conns := m.host.Network().ConnsToPeer(id)
	// A member who dials again has often lost the older connection without our
	// noticing, and libp2p would go on choosing it.
	if len(conns) > 1 && !slices.Equal(conns, *last) {
		probe(ctx, conns, probeTimeout)
		conns = m.host.Network().ConnsToPeer(id)
	}
	*last = conns

	direct := slices.IndexFunc(conns, func(c network.Conn) bool { return !relayed(c) })
	switch through := slices.IndexFunc(conns, relayed); {
	case through < 0:
	case direct < 0:
		return m.upgrade(ctx, conns[through])
	case time.Since(conns[direct].Stat().Opened) < dialTimeout: // let its streams finish first
		return dialTimeout
	default:
		_ = conns[through].Close()
	}
	return maxRedial
}

// upgrade tries to replace a relayed connection with a direct one, less often as it ages.
func (m *Mesh) upgrade(ctx context.Context, c network.Conn) (again time.Duration) {
	id, age := c.RemotePeer(), time.Since(c.Stat().Opened)
	if age < probeTimeout || m.punch == nil {
		return max(age, probeTimeout)
	}
	if c.Stat().Direction == network.DirInbound {
		_ = m.punch.DirectConnect(id)
	}
	if age > maxRedial/2 { // the member may have come onto this LAN since
		p := m.book.page(id)
		ctx, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		_ = m.host.Connect(network.WithForceDirectDial(ctx, "upgrade"), peer.AddrInfo{ID: id, Addrs: slices.Concat(p.Own, p.Heard)})
	}
	return min(age, 10*maxRedial)
}

// Probe closes the connections to id that no longer answer, so that it is
// dialled again. Call it when a stream has timed out. It is patient, since the
// line may only be full.
func (m *Mesh) Probe(ctx context.Context, id peer.ID) {
	probe(ctx, m.host.Network().ConnsToPeer(id), dialTimeout)
}

func probe(ctx context.Context, conns []network.Conn, patience time.Duration) {
	var wg sync.WaitGroup
	for _, c := range conns {
		wg.Go(func() {
			waiting, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			if s, err := c.NewStream(waiting); err == nil {
				context.AfterFunc(waiting, func() { _ = s.Reset() })
				_ = multistream.SelectProtoOrFail(ping.ID, s) // a refusal is an answer too
			}
			if waiting.Err() != nil && ctx.Err() == nil {
				_ = c.Close()
			}
		})
	}
	wg.Wait()
}
