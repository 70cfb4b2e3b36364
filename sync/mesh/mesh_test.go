package mesh

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	ma "github.com/multiformats/go-multiaddr"
)

type memory struct{ sync.Map }

func (m *memory) Put(key string, value []byte) error { m.Store(key, value); return nil }

func (m *memory) Get(key string) ([]byte, error) {
	value, _ := m.Load(key)
	raw, _ := value.([]byte)
	return raw, nil
}

func config() Config {
	_, key, _ := ed25519.GenerateKey(nil)
	return Config{Key: key, Mode: Loopback, Store: new(memory), Log: slog.New(slog.DiscardHandler)}
}

func start(t *testing.T, cfg Config) *Mesh {
	t.Helper()
	m, err := Start(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

func group(ms ...*Mesh) []Group {
	var g Group
	for _, m := range ms {
		g.Devices = append(g.Devices, m.host.ID())
	}
	return []Group{g}
}

func TestARestartKeepsThePortAndRedialsFromMemory(t *testing.T) {
	cfg := config()
	a, b := start(t, cfg), start(t, config())
	a.Set(group(a, b))
	if err := b.Connect(t.Context(), a.host.ID(), a.Addrs(), nil); err != nil {
		t.Fatal(err)
	}
	eventually(t, "a learns where b listens", func() bool { return len(a.book.page(b.host.ID()).Own) > 0 })
	before := a.Addrs()[0]
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}

	a = start(t, cfg)
	if after := a.Addrs()[0]; !after.Equal(before) {
		t.Errorf("listened on %v, then on %v", before, after)
	}
	a.Set(group(a, b)) // b dials nobody
	eventually(t, "a dials b again", func() bool { return a.Connected(b.host.ID()) })

	if twin := start(t, cfg); twin.Addrs()[0].Equal(before) {
		t.Error("a copied home shares the original's port")
	}
}

func TestWhoeverIsNoLongerNamedIsHungUpOn(t *testing.T) {
	a, b := start(t, config()), start(t, config())
	a.Set(group(a, b))
	a.Hear([]Sighting{{ID: b.host.ID(), Addrs: EncodeAddrs(b.Addrs())}})
	eventually(t, "a dials the address that it heard", func() bool { return a.Connected(b.host.ID()) })
	a.Set(group(a))
	eventually(t, "a hangs up", func() bool { return !a.Connected(b.host.ID()) })
	if a.IsMember(b.host.ID()) {
		t.Error("b is still a member")
	}
}

func TestAFailedDialNamesWhatWasTried(t *testing.T) {
	a, b, other := start(t, config()), start(t, config()), start(t, config())
	addrs := b.Addrs()
	_ = b.Close()
	for want, addrs := range map[string][]ma.Multiaddr{
		places(addrs) + ": nothing is listening":          addrs,
		places(other.Addrs()) + ": another device answer": other.Addrs(),
		"no address is known":                             nil,
	} {
		a.host.Peerstore().ClearAddrs(b.host.ID())
		if err := a.Connect(t.Context(), b.host.ID(), addrs, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoopbackRefusesEveryOtherAddress(t *testing.T) {
	for addr, want := range map[string]bool{
		"/ip4/127.9.0.1/tcp/1": true, "/ip4/192.0.2.1/tcp/1": false, "/ip6/::1/tcp/1": false, "/dns4/localhost/tcp/1": false,
	} {
		if got := Loopback.allows(ma.StringCast(addr)); got != want {
			t.Errorf("allows(%s) = %v", addr, got)
		}
	}
	// Also when libp2p itself holds the address. Nothing is sent off this machine either way.
	a, b := start(t, config()), start(t, config())
	port, _ := b.Addrs()[0].ValueForProtocol(ma.P_TCP)
	err := a.host.Connect(t.Context(), peer.AddrInfo{ID: b.host.ID(), Addrs: []ma.Multiaddr{ma.StringCast("/ip6/::1/tcp/" + port)}})
	if !errors.Is(err, swarm.ErrGaterDisallowedConnection) {
		t.Errorf("dialling ::1 gave %v", err)
	}
}

func TestARelayLinkSurvivesChatAndShowsDamage(t *testing.T) {
	r := Relay{ID: PeerID([32]byte{1}), Secret: [16]byte{2}, Addrs: []ma.Multiaddr{ma.StringCast("/dns/relay.example/tcp/7")}}
	link := r.Link()
	got, err := ParseRelay("<" + link[:30] + "\n " + link[30:] + ">.")
	if err != nil || !got.same(&r) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, bad := range []string{"", "https://relay.example", link[:len(link)-3], link[:40] + link[48:]} {
		if _, err := ParseRelay(bad); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

func TestAFrameOverTheLimitIsRefusedUnread(t *testing.T) {
	var wire bytes.Buffer
	if err := Write(&wire, make([]byte, 100)); err != nil {
		t.Fatal(err)
	}
	var got []byte
	if err := Read(&wire, 100, &got); !errors.Is(err, ErrBadFrame) || wire.Len() < 100 {
		t.Errorf("got %v with %d bytes left", err, wire.Len())
	}
}

func TestAnAnswerEndsWhenItsAskerHangsUp(t *testing.T) {
	a, b := start(t, config()), start(t, config())
	asked, ended := make(chan struct{}), make(chan struct{})
	b.host.SetStreamHandler("/wait", Answer(8, func(ctx context.Context, _ peer.ID, _ int) int {
		close(asked)
		<-ctx.Done()
		close(ended)
		return 0
	}))
	if err := a.Connect(t.Context(), b.host.ID(), b.Addrs(), nil); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-asked; cancel() }()
	if _, err := Ask[int](ctx, a.host, b.host.ID(), "/wait", 1, 8); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	<-ended
}
