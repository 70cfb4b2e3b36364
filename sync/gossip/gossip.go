// Package gossip is the fast path: it floods small sealed envelopes to the
// members of a pack over gossipsub, and may drop any of them.
//
// It cannot open what it carries. Secrecy rests on the seal; this package only
// keeps strangers from seeing that there are topics at all.
package gossip

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"sync"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/event"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/host/eventbus"
)

// MaxEnvelope is the most that one message holds. Every member gets several
// copies of it, and it grows with the members, so past this size it is cheaper
// for each to ask for its own.
const MaxEnvelope = 32 << 10

// Gossip is one device's pubsub router.
type Gossip struct {
	self   peer.ID
	router *pubsub.PubSub
	meet   event.Emitter
	topics sync.Map // name -> func(peer.ID) bool, the topic's members
}

// Start runs a router on h until ctx ends. It speaks only to peers that known accepts.
func Start(ctx context.Context, h host.Host, known func(peer.ID) bool) (*Gossip, error) {
	private := membersOnly{Host: h, known: known, bus: eventbus.NewBus()}
	meet, err := private.bus.Emitter(new(event.EvtPeerProtocolsUpdated))
	if err != nil {
		return nil, err
	}
	g := &Gossip{self: h.ID(), meet: meet}
	// The author sends to every member that it reaches, so each copy forwarded is mostly waste.
	params := pubsub.DefaultGossipSubParams()
	params.D, params.Dlo, params.Dhi, params.Dscore, params.Dout = 2, 1, 3, 1, 0
	g.router, err = pubsub.NewGossipSub(ctx, private,
		pubsub.WithGossipSubParams(params),
		// Entries carry their own signatures.
		pubsub.WithMessageSignaturePolicy(pubsub.StrictNoSign),
		pubsub.WithNoAuthor(),
		pubsub.WithMessageIdFn(func(m *pb.Message) string {
			sum := sha256.Sum256(m.Data)
			return string(sum[:20])
		}),
		// Without this, nothing is sent until a heartbeat has formed the mesh.
		pubsub.WithFloodPublish(true),
		pubsub.WithMaxMessageSize(2*MaxEnvelope),
		// Entries cite those before them, so messages are checked in order.
		pubsub.WithValidateWorkers(1),
		pubsub.WithValidateQueueSize(queue),
		pubsub.WithPeerOutboundQueueSize(queue),
		pubsub.WithSubscriptionFilter(pubsub.WrapLimitSubscriptionFilter(anyTopic{}, maxTopics)),
		pubsub.WithPeerFilter(func(id peer.ID, topic string) bool {
			member, ok := g.topics.Load(topic)
			return ok && member.(func(peer.ID) bool)(id)
		}),
	)
	return g, err
}

const (
	queue     = 256
	maxTopics = 1024 // in one announcement
)

// anyTopic also records topics that are not joined yet: a peer announces each only once.
type anyTopic struct{}

func (anyTopic) CanSubscribe(string) bool { return true }

func (anyTopic) FilterIncomingSubscriptions(_ peer.ID, subs []*pb.RPC_SubOpts) ([]*pb.RPC_SubOpts, error) {
	return pubsub.FilterSubscriptions(subs, func(topic string) bool { return len(topic) == len(name(nil)) }), nil
}

// Meet opens a stream to id if there is none. Call it once each side is known
// to accept the other: pubsub gives up on a peer that has refused it.
func (g *Gossip) Meet(id peer.ID) {
	_ = g.meet.Emit(event.EvtPeerProtocolsUpdated{Peer: id, Added: pubsub.GossipSubDefaultProtocols})
}

// name hides a pack's id from the members of other packs, who see every topic.
func name(pack []byte) string {
	sum := sha256.Sum256(append([]byte("kith topic 1\x00"), pack...))
	return hex.EncodeToString(sum[:16])
}

// A Receiver is one pack's side of its topic.
type Receiver[T any] interface {
	// IsMember reports whether id belongs to the pack.
	IsMember(id peer.ID) bool
	// Check opens an envelope. Only one that passes is forwarded and delivered.
	Check(from peer.ID, envelope []byte) (T, bool)
	// Deliver gets what Check returned, one message at a time.
	Deliver(from peer.ID, opened T)
}

// A Topic is one pack's channel.
type Topic struct {
	topic *pubsub.Topic
	leave func() error
}

// Join subscribes r to a pack's topic.
func Join[T any](g *Gossip, pack []byte, r Receiver[T]) (*Topic, error) {
	name := name(pack)
	err := g.router.RegisterTopicValidator(name, func(_ context.Context, from peer.ID, m *pubsub.Message) pubsub.ValidationResult {
		if from == g.self {
			return pubsub.ValidationAccept
		}
		if !r.IsMember(from) || len(m.Data) > MaxEnvelope {
			return pubsub.ValidationReject
		}
		opened, ok := r.Check(from, m.Data)
		if !ok {
			return pubsub.ValidationIgnore
		}
		m.ValidatorData = opened
		return pubsub.ValidationAccept
	}, pubsub.WithValidatorInline(true))
	if err != nil {
		return nil, err
	}
	g.topics.Store(name, r.IsMember)
	topic, err := g.router.Join(name)
	if err != nil {
		return nil, err
	}
	sub, err := topic.Subscribe(pubsub.WithBufferSize(queue))
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() {
		for ctx.Err() == nil {
			m, err := sub.Next(ctx)
			if err == nil && m.ReceivedFrom != g.self {
				r.Deliver(m.ReceivedFrom, m.ValidatorData.(T))
			}
		}
	})
	return &Topic{topic: topic, leave: func() error {
		stop()
		wg.Wait()
		sub.Cancel()
		g.topics.Delete(name)
		return errors.Join(topic.Close(), g.router.UnregisterTopicValidator(name))
	}}, nil
}

// Listeners are the peers that a message would be sent to now.
func (t *Topic) Listeners() []peer.ID { return t.topic.ListPeers() }

// Publish sends an envelope. No error does not mean that it arrived.
func (t *Topic) Publish(ctx context.Context, envelope []byte) error {
	if len(envelope) > MaxEnvelope {
		return errors.New("the envelope is too large to gossip")
	}
	return t.topic.Publish(ctx, envelope)
}

// Leave unsubscribes, and waits for the last delivery.
func (t *Topic) Leave() error { return t.leave() }
