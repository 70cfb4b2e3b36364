package gossip

import (
	"context"
	"errors"

	"github.com/libp2p/go-libp2p/core/event"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
)

// membersOnly is the host as pubsub sees it. Pubsub tells every peer its topics
// and its own filter does not stop that, so strangers get no stream either way.
type membersOnly struct {
	host.Host
	known func(peer.ID) bool
	bus   event.Bus // its own, so that it hears of peers from Meet alone
}

var errStranger = errors.New("not a member")

func (h membersOnly) EventBus() event.Bus { return h.bus }

func (h membersOnly) NewStream(ctx context.Context, id peer.ID, protocols ...protocol.ID) (network.Stream, error) {
	if !h.known(id) {
		return nil, errStranger
	}
	return h.Host.NewStream(network.WithNoDial(ctx, "gossip does not dial"), id, protocols...)
}

func (h membersOnly) SetStreamHandler(p protocol.ID, handle network.StreamHandler) {
	h.Host.SetStreamHandler(p, func(s network.Stream) {
		if !h.known(s.Conn().RemotePeer()) {
			_ = s.Reset()
			return
		}
		handle(s)
	})
}
