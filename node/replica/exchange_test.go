package replica

import (
	"bytes"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"kith/ledger"
	"kith/node/store"
	"kith/ontology"
	"kith/trust"
)

type peer struct {
	*Replica
	t    *testing.T
	pack ontology.PackID
}

func (p *peer) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func newPeer(t *testing.T, name string) *peer {
	p := &peer{t: t}
	id, _, err := trust.NewPerson(name, "laptop")
	p.must(err)
	st, err := store.Open("", vfs.NewMem())
	p.must(err)
	t.Cleanup(func() { st.Close() })
	p.Replica, err = Open(st, id, Options{Now: time.Now})
	p.must(err)
	return p
}

func newOwner(t *testing.T) *peer {
	p := newPeer(t, "Alice")
	p.must(p.Update(func(tx *Tx) (err error) {
		p.pack, err = tx.Create("team", ontology.ViaToken)
		return err
	}))
	return p
}

// add makes a peer that holds the pack. With no rank it is a stranger who somehow has it.
func (p *peer) add(name string, rank trust.Rank) *peer {
	q := newPeer(p.t, name)
	q.pack = p.pack
	if rank > 0 {
		p.write(trust.KindGrant, trust.Change{Certs: []trust.Cert{q.View().Identity.Cert}, Rank: rank})
	}
	q.must(q.Update(func(tx *Tx) error { return tx.Follow(p.pack, "team", ontology.ViaToken) }))
	q.pull(p)
	return q
}

func (p *peer) write(kind string, payload any, bodies ...ontology.Body) {
	p.t.Helper()
	p.must(p.Update(func(tx *Tx) error {
		_, err := tx.Write(p.pack, kind, payload, bodies...)
		return err
	}))
}

func (p *peer) body(text string) ontology.Body {
	b, err := ontology.Item{Salt: [16]byte([]byte(rand.Text())), Author: p.View().Me(), Text: text}.Body()
	p.must(err)
	return b
}

func about(id ontology.ID, tier ontology.Tier) ontology.Act {
	return ontology.Act{Targets: []ontology.Target{{Item: id}}, Tier: tier, Via: ontology.ViaToken}
}

func (p *peer) promote(text string) ontology.ID {
	b := p.body(text)
	p.write("promote", about(b.ID, ontology.Knowledge), b)
	return b.ID
}

// offer returns all that p would send to q.
func (p *peer) offer(q *peer) (all ledger.Bundle) {
	have, err := q.Have(p.pack, p.Tips(p.pack))
	p.must(err)
	gaps, err := q.Gaps(p.pack, 0)
	p.must(err)
	p.must(p.Serve(p.t.Context(), p.pack, have, gaps, func(b ledger.Bundle) error {
		all.Entries, all.Bodies = append(all.Entries, b.Entries...), append(all.Bodies, b.Bodies...)
		return nil
	}))
	return all
}

func (p *peer) take(b ledger.Bundle) Receipt {
	receipt, err := p.Ingest(p.pack, ontology.PersonID{}, b.Open())
	p.must(err)
	return receipt
}

func (p *peer) pull(from *peer) {
	p.t.Helper()
	p.must(errors.Join(p.take(from.offer(p)).Refused...))
}

func (p *peer) standing(id ontology.ID) (s ontology.Standing) {
	rec, err := p.View().Record(id)
	p.must(err)
	if in := rec.In(p.pack); in != nil {
		s = *in
	}
	return s
}

// forge signs a promotion without asking whether p may.
func (p *peer) forge(change func(*ledger.Header)) ledger.Bundle {
	v, b := p.View(), p.body("forged")
	h := v.Pack(p.pack).Logs.Next(v.Identity.Device())
	h.Person, h.Kind, h.Heads = v.Me(), "promote", v.Pack(p.pack).History.Heads()
	h.Payload = ontology.Encode(about(b.ID, ontology.Knowledge))
	change(&h)
	e, err := ledger.Sign(h, v.Identity.Signing)
	p.must(err)
	return ledger.Bundle{Entries: [][]byte{e.Bytes()}, Bodies: [][]byte{b.Raw}}
}

func (p *peer) dump() (all []byte) {
	p.must(p.store.Scan("/", func(key, value []byte) error {
		all = slices.Concat(all, key, value)
		return nil
	}))
	return all
}

func TestABadEntryIsRefusedByNameAndChangesNothing(t *testing.T) {
	alice := newOwner(t)
	writer, reader, stranger := alice.add("Bob", trust.Writer), alice.add("Rita", trust.Reader), alice.add("Eve", 0)
	asIs := func(*ledger.Header) {}
	altered := func(f func([]byte) []byte) ledger.Bundle {
		b := writer.forge(asIs)
		b.Entries[0] = f(b.Entries[0])
		return b
	}
	for name, c := range map[string]struct {
		bundle ledger.Bundle
		want   error
	}{
		"tampered":             {altered(func(e []byte) []byte { e[40]++; return e }), ledger.ErrSignature},
		"truncated":            {altered(func(e []byte) []byte { return e[:100] }), ledger.ErrMalformed},
		"oversized":            {altered(func(e []byte) []byte { return append(e, make([]byte, ledger.MaxEntry)...) }), ledger.ErrOversized},
		"from a reader":        {reader.forge(asIs), trust.ErrRank},
		"from a stranger":      {stranger.forge(asIs), trust.ErrStranger},
		"in the owner's name":  {writer.forge(func(h *ledger.Header) { h.Person = alice.View().Me() }), trust.ErrStranger},
		"citing no grant":      {writer.forge(func(h *ledger.Header) { h.Heads = nil }), trust.ErrStranger},
		"citing unknown heads": {writer.forge(func(h *ledger.Header) { h.Heads = []ontology.Hash{{1}} }), ledger.ErrDangling},
		"from another pack":    {writer.forge(func(h *ledger.Header) { h.Pack[0]++ }), ledger.ErrWrongPack},
	} {
		before := alice.dump()
		if r := alice.take(c.bundle); len(r.Refused) != 1 || !errors.Is(r.Refused[0], c.want) || !bytes.Equal(before, alice.dump()) {
			t.Errorf("%s: want %v and no change, got %+v", name, c.want, r)
		}
	}
	sound := writer.forge(asIs)
	mixed := ledger.Bundle{Entries: slices.Concat(reader.forge(asIs).Entries, sound.Entries), Bodies: sound.Bodies}
	if r := alice.take(mixed); r.New != 1 || r.Bodies != 1 {
		t.Errorf("a bad entry held up a sound one: %+v", r)
	}
	before := alice.dump()
	if r := alice.take(sound); r.Replayed != 1 || !bytes.Equal(before, alice.dump()) {
		t.Errorf("a replay: %+v", r)
	}
}

func TestAPeerCannotAdmitItsOwnItem(t *testing.T) {
	alice := newOwner(t)
	bob := alice.add("Bob", trust.Writer)
	id := bob.promote("trust me")
	admit := about(id, 0)
	admit.Targets[0].After = []ontology.Hash{bob.View().Pack(bob.pack).Logs.TipsOf(bob.View().Me())[0].Hash}
	bob.write("admit", admit)
	bob.write("from a later release", "anything")
	alice.pull(bob)
	if got := alice.standing(id); got.State != ontology.Quarantined || alice.View().Docs() != 0 {
		t.Errorf("it is %s, and %d items may be indexed", got.State, alice.View().Docs())
	}
	if carol := alice.add("Carol", trust.Reader); !slices.Equal(carol.Tips(alice.pack), alice.Tips(alice.pack)) || len(carol.Tips(alice.pack)) != 2 {
		t.Error("entries that do nothing were not passed on")
	}
}

func TestOnlyPromotedTextIsServed(t *testing.T) {
	alice := newOwner(t)
	mallory := alice.add("Mallory", trust.Writer)
	private := alice.body("private")
	alice.must(alice.Update(func(tx *Tx) error {
		claim := about(private.ID, ontology.Claim)
		claim.Pack = alice.pack
		return tx.Act(tx.Personal(), ontology.Assert, claim, private)
	}))
	alice.promote("shared")
	alice.write("retract", about(alice.promote("retracted"), 0))
	// An id is no secret: it may have travelled as evidence.
	mallory.write("promote", about(private.ID, ontology.Knowledge))
	alice.pull(mallory)
	if bodies := alice.offer(mallory).Bodies; len(bodies) != 1 || !bytes.Contains(bodies[0], []byte("shared")) {
		t.Errorf("served %q", bodies)
	}
	if err := alice.Serve(t.Context(), alice.View().Local(), nil, nil, func(ledger.Bundle) error { return nil }); err == nil {
		t.Error("the device's own logs were served")
	}
}

func TestATextCannotBePutInAnothersMouth(t *testing.T) {
	alice := newOwner(t)
	mallory := alice.add("Mallory", trust.Writer)
	forged := alice.body("Alice never said this")
	mallory.write("promote", about(forged.ID, ontology.Knowledge))
	bundle := mallory.offer(alice)
	bundle.Bodies = [][]byte{forged.Raw}
	if r := alice.take(bundle); r.New != 1 || r.Bodies != 0 {
		t.Errorf("%+v", r)
	}
}

func TestAWithheldBodyIsAGapUntilAnyoneServesIt(t *testing.T) {
	alice := newOwner(t)
	bob := alice.add("Bob", trust.Writer)
	id := alice.promote("late")
	bob.take(ledger.Bundle{Entries: alice.offer(bob).Entries})
	if got := bob.standing(id); !got.Missing || got.Waiting {
		t.Errorf("with no body: %+v", got)
	}
	bob.pull(alice)
	if gaps, _ := bob.Gaps(bob.pack, 0); !bob.standing(id).Waiting || gaps != nil {
		t.Errorf("still %+v, with gaps %v", bob.standing(id), gaps)
	}
}

func TestRemovalVoidsWhatCameAfterButRevivesNothing(t *testing.T) {
	alice := newOwner(t)
	bob, carol := alice.add("Bob", trust.Writer), alice.add("Carol", trust.Writer)
	kept, retracted := bob.promote("kept"), bob.promote("retracted")
	alice.pull(bob)
	alice.write(trust.KindRemove, trust.Change{Person: bob.View().Me(), Keep: alice.View().Pack(alice.pack).Logs.TipsOf(bob.View().Me())})
	late := bob.promote("late")
	bob.write("retract", about(retracted, 0))
	carol.pull(bob)
	carol.pull(alice)
	alice.pull(carol)
	for _, p := range []*peer{alice, carol} {
		reopened, err := Open(p.store, p.View().Identity, p.opts)
		p.must(err)
		var got []ontology.State
		for row := range reopened.View().Rows(func(*Class) bool { return true }) {
			got = append(got, row.Standings[0].State)
		}
		if want := []ontology.State{ontology.Quarantined, ontology.Retracted, ontology.Void}; !slices.Equal(got, want) {
			t.Errorf("%v are %v, want %v", []ontology.ID{kept, retracted, late}, got, want)
		}
	}
}

func TestVerifyNamesAnAlteredText(t *testing.T) {
	alice := newOwner(t)
	id := alice.promote("true")
	alice.must(alice.store.Put(bodyKey(0), alice.body("false").Raw))
	var faults []string
	_, err := alice.View().Verify(t.Context(), func(err error) { faults = append(faults, err.Error()) })
	if err != nil || len(faults) != 1 || !strings.Contains(faults[0], id.Short()) {
		t.Error(faults, err)
	}
}
