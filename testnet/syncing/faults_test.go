package syncing

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/libp2p/go-libp2p/core/network"

	"kith/ledger"
	"kith/ontology"
	"kith/sync/catchup"
	"kith/sync/mesh"
)

// A crooked replica changes what its syncer says and sends.
type crooked struct {
	*device
	tips   func([]ledger.Tip) []ledger.Tip
	serve  func(ctx context.Context, send func(ledger.Bundle) error) error // before the real bundles
	alter  func(*ledger.Bundle)
	served atomic.Int64 // requests for entries
	sent   atomic.Int64 // entries
}

func bend(d *device, c *crooked) *crooked {
	d.down()
	c.device, d.face = d, c
	return c
}

func (c *crooked) Tips(pack ontology.PackID) []ledger.Tip {
	if c.tips == nil {
		return c.device.Tips(pack)
	}
	return c.tips(c.device.Tips(pack))
}

func (c *crooked) altered(send func(ledger.Bundle) error) func(ledger.Bundle) error {
	return func(b ledger.Bundle) error {
		if c.alter != nil {
			c.alter(&b)
		}
		c.sent.Add(int64(len(b.Entries)))
		return send(b)
	}
}

func (c *crooked) Serve(ctx context.Context, pack ontology.PackID, have []ledger.Tip, gaps []ontology.ID, send func(ledger.Bundle) error) error {
	c.served.Add(1)
	if c.serve != nil {
		if err := c.serve(ctx, send); err != nil {
			return err
		}
	}
	return c.device.Serve(ctx, pack, have, gaps, c.altered(send))
}

func (c *crooked) Bundle(pack ontology.PackID, entries []*ledger.Entry, send func(ledger.Bundle) error) error {
	return c.device.Bundle(pack, entries, c.altered(send))
}

func farAhead(tips []ledger.Tip) []ledger.Tip {
	return append(tips, ledger.Tip{Device: ontology.DeviceID{7}, Seq: 1e9, Hash: ontology.Hash{7}})
}

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

func TestAMisbehavingMemberDelaysNobodyElse(t *testing.T) {
	t.Parallel()
	junk := ledger.Bundle{Entries: slices.Repeat([][]byte{[]byte("not an entry")}, 20_000)}
	for name, test := range map[string]struct {
		serve   func(context.Context, func(ledger.Bundle) error) error
		noticed func(catchup.Peer) bool
	}{
		"claims a billion entries": {noticed: func(p catchup.Peer) bool { return says(p.Fault, "does not send") }},
		"never finishes": {
			serve:   func(ctx context.Context, _ func(ledger.Bundle) error) error { <-ctx.Done(); return ctx.Err() },
			noticed: func(p catchup.Peer) bool { return p.Ahead >= 1e9 },
		},
		"floods garbage": {
			serve: func(_ context.Context, send func(ledger.Bundle) error) (err error) {
				for err == nil {
					err = send(junk)
				}
				return err
			},
			noticed: func(p catchup.Peer) bool { return errors.Is(p.Refused, ledger.ErrMalformed) },
		},
		"sends too much at once": {
			serve: func(_ context.Context, send func(ledger.Bundle) error) error {
				return send(ledger.Bundle{Bodies: [][]byte{make([]byte, 2*ledger.MaxBundle)}})
			},
			noticed: func(p catchup.Peer) bool { return errors.Is(p.Fault, mesh.ErrBadFrame) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pack, d := team(t, "Alice", "Bob", "Mallory")
			alice, bob, mallory := d[0], d[1], d[2]
			bend(mallory, &crooked{tips: farAhead, serve: test.serve}).up().dial(alice)
			eventually(t, "Alice notices", func() bool { return test.noticed(alice.sees(pack, mallory)) })
			before := alice.View().Pack(pack).Logs.Len()
			alice.gets(bob.share(pack, texts(1100)...)) // a bulk, like Mallory's claim
			if n := alice.View().Pack(pack).Logs.Len() - before; n != 1100 {
				t.Errorf("the ledger grew by %d entries", n)
			}
		})
	}
}

func TestAWithheldBodyComesFromAnotherMember(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob", "Mallory")
	alice, bob, mallory := d[0], d[1], d[2]
	alice.down()
	id := bob.share(pack, "the text")
	bob.dial(mallory)
	mallory.gets(id)
	bob.down()
	bend(mallory, &crooked{alter: func(b *ledger.Bundle) { b.Bodies = nil }}).up()
	alice.up().dial(mallory)
	agree(t, pack, alice, mallory)
	if alice.holds(id) {
		t.Fatal("the body was not withheld")
	}
	bob.up()
	alice.gets(id)
}

func TestAnEntryThatCitesSomethingMissingIsNamedAndTheRestFlows(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob", "Carol")
	alice, bob, carol := d[0], d[1], d[2]
	alice.down()
	bob.dial(carol)
	carol.share(pack, "lost on the way")
	stuck := carol.share(pack, "cites the lost one")
	bob.gets(stuck)
	carol.down()
	later := bob.share(pack, "in another log")
	bend(bob, &crooked{alter: func(b *ledger.Bundle) {
		b.Entries = slices.DeleteFunc(b.Entries, func(raw []byte) bool {
			e := must(ledger.Verify(raw))
			return e.Device == carol.id.Device() && e.Seq == 1
		})
	}}).up()

	alice.up().dial(bob)
	alice.gets(later)
	eventually(t, "the entry is named", func() bool {
		refused := alice.sees(pack, bob).Refused
		return errors.Is(refused, ledger.ErrDangling) && says(refused, "entry 2 of device "+carol.id.Device().Short())
	})
	carol.up()
	alice.gets(stuck)
	eventually(t, "the complaint is dropped", func() bool { p := alice.sees(pack, bob); return p.Agreed && p.Refused == nil })
}

func TestMembersWhoCannotAgreeStopAsking(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice := bend(d[0], &crooked{tips: farAhead})
	bob := bend(d[1], &crooked{tips: func(tips []ledger.Tip) []ledger.Tip {
		return append(tips, ledger.Tip{Device: ontology.DeviceID{8}, Seq: 5, Hash: ontology.Hash{8}})
	}})
	alice.up()
	bob.up().dial(alice.device)
	eventually(t, "each has asked in vain", func() bool {
		return alice.sees(pack, bob.device).Fault != nil && bob.sees(pack, alice.device).Fault != nil
	})
	// The comparison that follows every new connection finds nothing changed.
	asked := alice.served.Load() + bob.served.Load()
	for _, c := range alice.mesh.Host().Network().ConnsToPeer(bob.peer()) {
		_ = c.Close()
	}
	for range 2 {
		last := alice.sees(pack, bob.device).Compared
		eventually(t, "they compare again", func() bool { return alice.sees(pack, bob.device).Compared.After(last) })
	}
	if again := alice.served.Load() + bob.served.Load() - asked; again > 0 {
		t.Errorf("they asked %d more times", again)
	}
}

func TestCatchUpRepairsDeadGossip(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob := d[0], d[1]
	bob.gets(alice.share(pack, "while all is well"))
	// From now on Bob's end swallows gossip, though the connection lives.
	for _, p := range bob.mesh.Host().Mux().Protocols() {
		if strings.Contains(string(p), "sub/") {
			bob.mesh.Host().SetStreamHandler(p, func(network.Stream) {})
		}
	}
	for _, c := range alice.mesh.Host().Network().ConnsToPeer(bob.peer()) {
		for _, s := range c.GetStreams() {
			_ = s.Reset()
		}
	}
	for _, text := range texts(3) {
		bob.gets(alice.share(pack, text))
	}
}

func TestACatchUpThatBreaksGoesOnFromWhereItWas(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	bob := d[1]
	bob.down()
	const n = 3000
	last := d[0].share(pack, texts(n)...)
	held := bob.View().Pack(pack).Logs.Len()
	var bundles atomic.Int32
	alice := bend(d[0], &crooked{})
	alice.alter = func(b *ledger.Bundle) {
		if bundles.Add(1) == 2 {
			eventually(t, "Bob stores the first bundle", func() bool { return bob.View().Pack(pack).Logs.Len() > held })
			*b = ledger.Bundle{}
			_ = alice.mesh.Host().Network().ClosePeer(bob.peer())
		}
	}
	alice.up()
	bob.up().gets(last)
	if sent := alice.sent.Load(); sent != n {
		t.Errorf("%d entries were sent for %d", sent, n)
	}
}
