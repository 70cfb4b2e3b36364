package mesh

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	ma "github.com/multiformats/go-multiaddr"
)

// EnterProtocol carries a relay's secret to it. The answer says whether it was right.
const EnterProtocol = "/kith/relay/enter/1"

// ErrRelayRefused means that a relay did not accept the secret in its link.
var ErrRelayRefused = errors.New("it does not accept this link")

var errRelayFull = errors.New("it has no room for another device")

// A Relay is where one is, and the secret that it asks for.
type Relay struct {
	ID     peer.ID
	Addrs  []ma.Multiaddr
	Secret [16]byte
}

const relayPrefix = "kith-relay:"

var linkEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

type relayLink struct {
	_      struct{} `cbor:",toarray"`
	Key    [ed25519.PublicKeySize]byte
	Secret [16]byte
	Addrs  [][]byte
}

// Link is the text that lets its holder use the relay.
func (r Relay) Link() string {
	key, _ := Device(r.ID)
	raw, _ := cbor.Marshal(relayLink{Key: key, Secret: r.Secret, Addrs: EncodeAddrs(r.Addrs)}) // plain bytes always encode
	sum := sha256.Sum256(raw)
	return relayPrefix + linkEncoding.EncodeToString(append(raw, sum[:4]...))
}

// String says where the relay is, without its secret.
func (r Relay) String() string { return places(r.Addrs) }

// ParseRelay reads a link that [Relay.Link] made.
func ParseRelay(link string) (Relay, error) {
	text, ok := strings.CutPrefix(strings.Trim(strings.Join(strings.Fields(link), ""), "<>."), relayPrefix)
	if !ok {
		return Relay{}, fmt.Errorf("this is not a relay's link: copy the one that `kith relay` prints, which starts with %s", relayPrefix)
	}
	damaged := errors.New("the relay's link is cut short or damaged: copy all of it again")
	raw, err := linkEncoding.DecodeString(text)
	if err != nil || len(raw) < 4 {
		return Relay{}, damaged
	}
	body, check := raw[:len(raw)-4], raw[len(raw)-4:]
	var l relayLink
	if sum := sha256.Sum256(body); !slices.Equal(sum[:4], check) || cbor.Unmarshal(body, &l) != nil {
		return Relay{}, damaged
	}
	return Relay{ID: PeerID(l.Key), Secret: l.Secret, Addrs: Direct.usable(DecodeAddrs(l.Addrs))}, nil
}

func (r *Relay) same(o *Relay) bool {
	if r == nil || o == nil {
		return r == o
	}
	return r.ID == o.ID && r.Secret == o.Secret && slices.EqualFunc(r.Addrs, o.Addrs, ma.Multiaddr.Equal)
}

// circuits are the addresses of any device that is connected to r.
func (r Relay) circuits() []ma.Multiaddr {
	addrs, _ := peer.AddrInfoToP2pAddrs(&peer.AddrInfo{ID: r.ID, Addrs: r.Addrs}) // the id came from a key
	for i, a := range addrs {
		addrs[i] = a.Encapsulate(circuit)
	}
	return addrs
}

// enter shows r its secret, which it remembers for as long as the connection lasts.
func (m *Mesh) enter(ctx context.Context, r Relay) error {
	if err := m.host.Connect(ctx, peer.AddrInfo{ID: r.ID, Addrs: m.mode.usable(r.Addrs)}); err != nil {
		return err
	}
	ok, err := Ask[bool](ctx, m.host, r.ID, EnterProtocol, r.Secret, 8)
	if err == nil && !ok {
		return ErrRelayRefused
	}
	return err
}

// CheckRelay reports why r cannot be used from here.
func (m *Mesh) CheckRelay(ctx context.Context, r Relay) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	m.clearBackoff(r.ID)
	if err := m.enter(ctx, r); err != nil {
		return errors.New(explain(err))
	}
	return nil
}

// keepRelay holds a place at a relay, so that members can be put through.
func (m *Mesh) keepRelay(ctx context.Context, k *keeper) {
	for ctx.Err() == nil {
		var renew time.Duration
		err := k.attempt(ctx, func(ctx context.Context, _ []Relay) error {
			if err := m.CheckRelay(ctx, *k.relay); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()
			place, err := client.Reserve(ctx, m.host, peer.AddrInfo{ID: k.id})
			if err != nil {
				return errRelayFull
			}
			renew = min(max(time.Until(place.Expiration)/2, maxRedial), time.Hour)
			return nil
		})
		if err != nil {
			m.Probe(ctx, k.id)
			k.sleep(ctx, k.backoff())
			continue
		}
		m.book.saw(k.id, nil)
		m.eachKeeper(func(member *keeper) {
			if member.relay == nil {
				member.wake()
			}
		})
		k.sleep(ctx, renew)
		k.note(nil)
	}
}

func (m *Mesh) eachKeeper(do func(*keeper)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, k := range m.kept {
		do(k)
	}
}
