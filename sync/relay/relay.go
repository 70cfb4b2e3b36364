// Package relay is the optional always-on helper, and the client of its mailbox.
//
// A relay carries connections between devices that cannot reach each other, and
// keeps letters for devices that are never online together. It serves only
// those who hold its link. It sees device keys, sizes and times, and has no key
// that opens a letter.
package relay

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p"
	"github.com/libp2p/go-libp2p/core/connmgr"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	circuit "github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/relay"
	ma "github.com/multiformats/go-multiaddr"

	"kith/sync/mesh"
)

// Config sets up a relay.
type Config struct {
	Dir   string // holds the relay's key and secret
	Mode  mesh.Mode
	Port  int
	Host  string // the name or address by which devices reach it; default: its interfaces'
	Store Store
	Quota Quota
	Log   *slog.Logger
}

// A Server is a running relay.
type Server struct {
	host     host.Host
	self     mesh.Relay
	circuits *circuit.Relay
	box      *mailbox
	handlers mesh.Handlers
	stop     context.CancelFunc
	wg       sync.WaitGroup

	mu     sync.Mutex
	guests map[peer.ID]chan struct{} // who has shown the secret, and their requests under way
}

// Start listens, and serves until [Server.Close].
func Start(ctx context.Context, cfg Config) (*Server, error) {
	key, secret, err := loadKey(filepath.Join(cfg.Dir, "relay.key"))
	if err != nil {
		return nil, err
	}
	box, err := openMailbox(ctx, cfg.Store, cfg.Quota, cfg.Log)
	if err != nil {
		return nil, err
	}
	// A relay is not trimmed like a peer: every connection is someone's way in.
	h, err := mesh.NewHost(key, cfg.Mode, libp2p.DisableRelay(), libp2p.ConnectionManager(connmgr.NullConnMgr{}))
	if err != nil {
		return nil, err
	}
	s := &Server{host: h, box: box, self: mesh.Relay{ID: h.ID(), Secret: secret}, guests: map[peer.ID]chan struct{}{}}
	if err := s.listen(cfg); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.wg.Go(func() {
		for tick := time.Tick(time.Hour); ; {
			box.expire(ctx, time.Now())
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	})
	return s, nil
}

func (s *Server) listen(cfg Config) (err error) {
	resources := circuit.DefaultResources()
	resources.Limit = nil // the default ends a circuit after 128 KiB, and pubsub will not use it
	resources.BufferSize = 16 << 10
	resources.MaxCircuits = maxDevices
	resources.MaxReservations = maxDevices
	resources.MaxReservationsPerIP = maxDevices
	resources.MaxReservationsPerASN = maxDevices
	if s.circuits, err = circuit.New(s.host, circuit.WithResources(resources), circuit.WithACL(guestList{s})); err != nil {
		return err
	}
	s.host.SetStreamHandler(mesh.EnterProtocol, s.handlers.Track(mesh.Answer(64, s.enter)))
	s.host.SetStreamHandler(mailProtocol, s.handlers.Track(s.serveMail))
	s.host.Network().Notify(&network.NotifyBundle{DisconnectedF: func(n network.Network, c network.Conn) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(n.ConnsToPeer(c.RemotePeer())) == 0 {
			delete(s.guests, c.RemotePeer())
		}
	}})

	port, err := mesh.Listen(s.host, cfg.Mode, cfg.Port)
	if err != nil {
		return fmt.Errorf("%w: stop what uses the port, or choose another with --port", err)
	}
	s.self.Addrs, err = announce(cfg.Host, port, s.host.Addrs())
	return err
}

// Link is what a pack's owner gives to `kith pack relay`. It holds the secret.
func (s *Server) Link() string { return s.self.Link() }

// Where lists the addresses in the link.
func (s *Server) Where() string { return s.self.String() }

func (s *Server) enter(_ context.Context, from peer.ID, secret [16]byte) bool {
	if subtle.ConstantTimeCompare(secret[:], s.self.Secret[:]) != 1 {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.guests[from] == nil && len(s.host.Network().ConnsToPeer(from)) > 0 {
		s.guests[from] = make(chan struct{}, maxRequests)
	}
	return true
}

func (s *Server) guest(id peer.ID) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.guests[id]
}

func (s *Server) serveMail(stream network.Stream) {
	requests := s.guest(stream.Conn().RemotePeer())
	select {
	case requests <- struct{}{}: // never for a stranger, whose channel is nil
		defer func() { <-requests }()
		mesh.Answer(MaxLetter+overhead, s.box.answer)(stream)
	default:
		_ = stream.Reset()
	}
}

type guestList struct{ s *Server }

func (g guestList) AllowReserve(id peer.ID, _ ma.Multiaddr) bool { return g.s.guest(id) != nil }

func (g guestList) AllowConnect(from peer.ID, _ ma.Multiaddr, _ peer.ID) bool {
	return g.s.guest(from) != nil
}

// Close stops serving. Letters stay in the store.
func (s *Server) Close() error {
	s.stop()
	s.handlers.Close()
	s.wg.Wait()
	return errors.Join(s.circuits.Close(), s.host.Close())
}

// loadKey reads the relay's key and secret, and makes them on its first run.
func loadKey(path string) (key ed25519.PrivateKey, secret [16]byte, err error) {
	size := ed25519.SeedSize + len(secret)
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		raw = make([]byte, size)
		_, _ = rand.Read(raw) // it never fails
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = writeFile(path, raw)
		}
	}
	if err != nil {
		return nil, secret, err
	}
	if len(raw) != size {
		return nil, secret, fmt.Errorf("%s is damaged: restore it, or delete it and hand out the new link", path)
	}
	return ed25519.NewKeyFromSeed(raw[:ed25519.SeedSize]), [16]byte(raw[ed25519.SeedSize:]), nil
}
