// Package mesh keeps a device connected to the other devices of its packs.
//
// It owns the libp2p host, remembers where members were last found, and dials
// them again directly, on the LAN or through a relay. It knows devices by their
// keys alone, and nothing of packs, people or entries.
package mesh

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/libp2p/go-libp2p"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/event"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	ma "github.com/multiformats/go-multiaddr"
)

// Config says who a mesh is and where it may go.
type Config struct {
	Key   ed25519.PrivateKey
	Mode  Mode
	Store Store // keeps the port and members' addresses across restarts
	Log   *slog.Logger

	// Bootstrap replaces the public network's entry points in Public mode.
	Bootstrap []peer.AddrInfo
}

// A Mesh is one device's end of the network.
type Mesh struct {
	host   host.Host
	mode   Mode
	port   int
	log    *slog.Logger
	book   *book
	local  *localAddrs
	punch  *holepunch.Service // nil in Loopback mode
	public *publicNetwork     // nil outside Public mode

	ctx  context.Context
	stop context.CancelFunc
	wg   sync.WaitGroup

	mu        sync.Mutex
	kept      map[peer.ID]*keeper
	greetings map[peer.ID]greeting
}

// A greeting is what a connected peer says of addresses.
type greeting struct {
	listens []ma.Multiaddr
	sees    ma.Multiaddr // this device's port, from outside any NAT
}

// Start listens for peers. It dials nobody until [Mesh.Set] or [Mesh.Connect].
func Start(cfg Config) (*Mesh, error) {
	m := &Mesh{
		mode: cfg.Mode, log: cfg.Log, local: new(localAddrs),
		book:      &book{store: cfg.Store, log: cfg.Log, pages: map[peer.ID]*page{}},
		kept:      map[peer.ID]*keeper{},
		greetings: map[peer.ID]greeting{},
	}
	var opts []libp2p.Option
	if m.mode != Loopback {
		opts = append(opts, libp2p.AddrsFactory(m.local.with))
	}
	if m.mode == Public {
		m.public = new(publicNetwork)
		opts = append(opts, m.public.option())
	}
	var err error
	if m.host, err = NewHost(cfg.Key, m.mode, opts...); err != nil {
		return nil, err
	}
	m.ctx, m.stop = context.WithCancel(context.Background())
	if err := m.open(cfg.Bootstrap); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (m *Mesh) open(bootstrap []peer.AddrInfo) error {
	events, err := m.host.EventBus().Subscribe([]any{
		new(event.EvtPeerIdentificationCompleted), new(event.EvtPeerConnectednessChanged),
	})
	if err != nil {
		return err
	}
	m.wg.Go(func() { m.follow(events) })

	var last int
	m.book.load(portKey, &last)
	if m.port, err = Listen(m.host, m.mode, last); err != nil { // another program has taken the port
		if m.port, err = Listen(m.host, m.mode, 0); err != nil {
			return err
		}
	}
	if m.port != last {
		m.book.save(portKey, m.port)
	}
	if m.mode != Loopback {
		if err := m.startPunching(); err != nil {
			return err
		}
		m.local.refresh(m.host)
		m.wg.Go(m.watch)
	}
	if m.public != nil {
		if err := m.public.join(m.ctx, m.host, bootstrap); err != nil {
			return fmt.Errorf("joining the public network: %w", err)
		}
	}
	return nil
}

// follow keeps the book and the keepers in step with the host's connections.
func (m *Mesh) follow(events event.Subscription) {
	defer events.Close()
	for {
		select {
		case <-m.ctx.Done():
			return
		case e := <-events.Out():
			switch e := e.(type) {
			case event.EvtPeerIdentificationCompleted:
				m.identified(e)
			case event.EvtPeerConnectednessChanged:
				m.connectionChanged(e)
			}
		}
	}
}

func (m *Mesh) identified(e event.EvtPeerIdentificationCompleted) {
	addrs := e.ListenAddrs
	if e.Conn.Stat().Direction == network.DirOutbound && !relayed(e.Conn) {
		addrs = append([]ma.Multiaddr{e.Conn.RemoteMultiaddr()}, addrs...)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Connected(e.Peer) {
		g := greeting{listens: m.mode.usable(addrs), sees: m.greetings[e.Peer].sees}
		// Only QUIC dials from the port that it listens on.
		if _, err := e.Conn.LocalMultiaddr().ValueForProtocol(ma.P_QUIC_V1); err == nil && !relayed(e.Conn) {
			g.sees = e.ObservedAddr
		}
		m.greetings[e.Peer] = g
	}
	if k := m.kept[e.Peer]; k != nil {
		k.wake()
	}
}

func (m *Mesh) connectionChanged(e event.EvtPeerConnectednessChanged) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.Connected(e.Peer) {
		delete(m.greetings, e.Peer)
	}
	if k := m.kept[e.Peer]; k != nil {
		k.wake()
	}
}

// Host is the libp2p host. Strangers can connect to it, so whoever sets a
// stream handler decides whom it serves.
func (m *Mesh) Host() host.Host { return m.host }

// Addrs lists where this device can be dialled, the farthest-reaching first.
func (m *Mesh) Addrs() []ma.Multiaddr { return m.mode.usable(m.host.Addrs()) }

// Where names [Mesh.Addrs] for a person.
func (m *Mesh) Where() string { return places(m.Addrs()) }

// Connected reports whether streams can be opened to id now.
func (m *Mesh) Connected(id peer.ID) bool {
	return m.host.Network().Connectedness(id) == network.Connected
}

// Close hangs up on everyone and waits for the mesh's goroutines.
func (m *Mesh) Close() error {
	m.mu.Lock()
	m.stop() // under the lock, so that Set starts no keeper behind the wait
	m.mu.Unlock()
	if m.punch != nil {
		_ = m.punch.Close() // it ends the keepers' attempts
	}
	m.wg.Wait()
	return errors.Join(m.public.close(), m.host.Close())
}

// PeerID is the libp2p name of the device with this Ed25519 public key.
func PeerID(device [ed25519.PublicKeySize]byte) peer.ID {
	key, _ := crypto.UnmarshalEd25519PublicKey(device[:]) // fails only on a wrong length
	id, _ := peer.IDFromPublicKey(key)
	return id
}

// Device is the inverse of [PeerID]. It fails for any other kind of key.
func Device(id peer.ID) (device [ed25519.PublicKeySize]byte, ok bool) {
	key, err := id.ExtractPublicKey()
	if err != nil || key.Type() != crypto.Ed25519 {
		return device, false
	}
	raw, err := key.Raw()
	copy(device[:], raw)
	return device, err == nil
}
