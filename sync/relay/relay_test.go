package relay

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	ma "github.com/multiformats/go-multiaddr"

	"kith/sync/mesh"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func serve(t *testing.T, dir string, store Store, quota Quota) *Server {
	s := must(Start(t.Context(), Config{Dir: dir, Mode: mesh.Loopback, Store: store, Quota: quota, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newKey() (Device, ed25519.PrivateKey) {
	public, key, _ := ed25519.GenerateKey(nil)
	return Device(public), key
}

// visit connects a device to a relay and shows it a secret.
func visit(t *testing.T, s *Server, key ed25519.PrivateKey, secret [16]byte) (Mailbox, bool) {
	h := must(mesh.NewHost(key, mesh.Loopback))
	t.Cleanup(func() { _ = h.Close() })
	check(t, h.Connect(t.Context(), peer.AddrInfo{ID: s.self.ID, Addrs: s.self.Addrs}), nil)
	return Mailbox{h, s.self.ID}, must(mesh.Ask[bool](t.Context(), h, s.self.ID, mesh.EnterProtocol, secret, 8))
}

func guest(t *testing.T, s *Server, key ed25519.PrivateKey) Mailbox {
	box, _ := visit(t, s, key, s.self.Secret)
	return box
}

func TestLettersReachOnlyTheirAddresseeAndOutliveARestart(t *testing.T) {
	testLetters(t, must(Folder(t.TempDir())))
}

func testLetters(t *testing.T, store Store) {
	ctx, dir := t.Context(), t.TempDir()
	check(t, store.Put(ctx, "notes.txt", []byte("not a letter")), nil)
	s := serve(t, dir, store, DefaultQuota)
	_, aliceKey := newKey()
	bob, bobKey := newKey()
	_, eveKey := newKey()
	alice, large := guest(t, s, aliceKey), bytes.Repeat([]byte("x"), 3<<20)
	check(t, alice.Put(ctx, bob, Slot{Number: 1}, []byte("old")), nil)
	check(t, alice.Put(ctx, bob, Slot{Number: 1}, []byte("new")), nil)
	check(t, alice.Put(ctx, bob, Slot{Number: 2}, large), nil)
	check(t, alice.Put(ctx, bob, Slot{Thread: [8]byte{1}}, []byte("taken back")), nil)
	check(t, alice.Withdraw(ctx, bob, [8]byte{1}), nil)

	secret := s.self.Secret
	check(t, s.Close(), nil)
	if s = serve(t, dir, store, DefaultQuota); s.self.Secret != secret {
		t.Fatal("the link changed with a restart")
	}
	box, eve := guest(t, s, bobKey), guest(t, s, eveKey)
	letters := must(box.List(ctx, Now))
	if len(letters) != 2 {
		t.Fatalf("bob has %d letters", len(letters))
	}

	_, err := eve.Get(ctx, letters[0])
	check(t, err, ErrGone)
	check(t, eve.Remove(ctx, letters[0]), nil)
	check(t, eve.Withdraw(ctx, bob, [8]byte{}), nil)
	if n := len(must(eve.List(ctx, Now))); n != 0 {
		t.Errorf("eve sees %d letters", n)
	}

	if string(must(box.Get(ctx, letters[0]))) != "new" || !bytes.Equal(must(box.Get(ctx, letters[1])), large) {
		t.Error("the letters came changed, or out of order")
	}
	check(t, box.Remove(ctx, letters[0]), nil)
	_, err = box.Get(ctx, letters[0])
	check(t, err, ErrGone)

	go func() { _ = eve.Put(ctx, bob, Slot{Number: 7}, []byte("ring")) }()
	if rung := must(box.List(ctx, letters[1].Stamp)); len(rung) != 1 || rung[0].Slot.Number != 7 {
		t.Errorf("the wait ended with %v", rung)
	}

	s.box.expire(ctx, time.Now().Add(DefaultQuota.Keep-time.Hour))
	if n := len(must(box.List(ctx, Now))); n != 2 {
		t.Errorf("%d letters are left before their time", n)
	}
	s.box.expire(ctx, time.Now().Add(DefaultQuota.Keep+time.Hour))
	var left []string
	check(t, store.List(ctx, func(o Object) { left = append(left, o.Name) }), nil)
	if strings.Join(left, " ") != "notes.txt" || s.box.total != 0 {
		t.Errorf("after expiry the store holds %v, counted as %d bytes", left, s.box.total)
	}
}

func TestQuotasBoundEachSenderAndTheWhole(t *testing.T) {
	ctx := t.Context()
	s := serve(t, t.TempDir(), must(Folder(t.TempDir())), Quota{Total: 3 * blockSize, Sender: 2 * blockSize, Keep: time.Hour})
	to, _ := newKey()
	_, first := newKey()
	_, second := newKey()
	a, b := guest(t, s, first), guest(t, s, second)
	check(t, a.Put(ctx, to, Slot{Number: 1}, nil), nil)
	check(t, a.Put(ctx, to, Slot{Number: 2}, nil), nil)
	check(t, a.Put(ctx, to, Slot{Number: 3}, nil), ErrFull)
	check(t, b.Put(ctx, to, Slot{Number: 1}, nil), nil)
	check(t, b.Put(ctx, to, Slot{Number: 2}, nil), ErrFull)
	check(t, a.Put(ctx, to, Slot{Number: 2}, []byte("replacing takes no room")), nil)
	check(t, a.Withdraw(ctx, to, [8]byte{}), nil)
	check(t, b.Put(ctx, to, Slot{Number: 2}, nil), nil)
}

func TestWithoutTheLinkNothingIsServed(t *testing.T) {
	s := serve(t, t.TempDir(), must(Folder(t.TempDir())), DefaultQuota)
	member, memberKey := newKey()
	_, key := newKey()
	inside := guest(t, s, memberKey)
	must(client.Reserve(t.Context(), inside.Host, peer.AddrInfo{ID: s.self.ID}))
	through := peer.AddrInfo{ID: inside.Host.ID(), Addrs: must(peer.AddrInfoToP2pAddrs(&peer.AddrInfo{ID: s.self.ID, Addrs: s.self.Addrs}))}
	through.Addrs[0] = through.Addrs[0].Encapsulate(ma.StringCast("/p2p-circuit"))

	box, accepted := visit(t, s, key, [16]byte{1})
	if accepted {
		t.Error("a wrong secret was accepted")
	}
	if box.Put(t.Context(), member, Slot{}, nil) == nil {
		t.Error("a stranger left a letter")
	}
	if _, err := client.Reserve(t.Context(), box.Host, peer.AddrInfo{ID: s.self.ID}); err == nil {
		t.Error("a stranger took a place")
	}
	if box.Host.Connect(t.Context(), through) == nil {
		t.Error("a stranger was put through")
	}
	_, key = newKey()
	check(t, guest(t, s, key).Host.Connect(t.Context(), through), nil)
}

func TestAHostIsANameOrAnAddress(t *testing.T) {
	for host, ok := range map[string]bool{
		"relay.example": true, "192.0.2.1": true, "2001:db8::1": true, "relay.example:4001": false, "https://relay.example": false,
	} {
		if _, err := announce(host, 1, nil); (err == nil) != ok {
			t.Errorf("%s: %v", host, err)
		}
	}
}
