package syncing

import (
	"fmt"
	"strings"
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

func texts(n int) []string {
	list := make([]string, n)
	for i := range list {
		list[i] = fmt.Sprintf("Note %d: the nightly export to the warehouse is retried when the queue is drained", i)
	}
	return list
}

func TestANewMemberGetsAllThatWasWrittenBefore(t *testing.T) {
	t.Parallel()
	alice, bob := newPerson(t, "Alice"), newPerson(t, "Bob")
	pack := alice.create("orchard")
	last := alice.share(pack, texts(2500)...) // several bundles
	alice.add(pack, bob)
	if !bob.holds(last) || bob.View().Pack(pack).Logs.Digest() != alice.View().Pack(pack).Logs.Digest() {
		t.Fatal("the join returned before the first catch-up was whole")
	}
	alice.gets(bob.share(pack, "and back"))
}

func TestABurstLargerThanGossipCarriesArrivesWhole(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	for _, text := range texts(600) {
		d[0].share(pack, text)
	}
	d[1].gets(d[0].share(pack, texts(300)...))
	agree(t, pack, d...)
}

func TestMembersNeverOnlineTogetherMeetThroughAThird(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Carol", "Alice", "Bob")
	carol, alice, bob := d[0], d[1], d[2]
	bob.down()
	fromAlice := alice.share(pack, "from Alice")
	carol.gets(fromAlice)
	alice.down()
	fromBob := bob.share(pack, "from Bob")
	bob.up().gets(fromAlice)
	carol.gets(fromBob)
	bob.down()
	alice.up().gets(fromBob)
}

func TestThePackLivesOnWithoutItsOwner(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob", "Carol")
	eventually(t, "Bob and Carol learn each other's address", func() bool { return d[1].mesh.Connected(d[2].peer()) })
	d[0].down()
	d[2].gets(d[1].share(pack, "with the owner away"))
}

func TestAMemberWhoMissedAGrantLearnsItFromTheNewcomer(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob, carol := d[0], d[1], newPerson(t, "Carol")
	eventually(t, "Alice knows where Bob is", func() bool { news, _ := alice.mesh.Sightings([]peer.ID{bob.peer()}, 0); return len(news) > 0 })
	bob.down()
	fromBob := bob.share(pack, "written before Carol was known")
	alice.add(pack, carol)
	alice.down()
	bob.up()
	carol.gets(fromBob)
	agree(t, pack, bob, carol)
}

func TestAMembersNewDeviceIsKnownByItsCertificate(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	keys := must(trust.NewKeys())
	phone := newDevice(t, must(keys.Accept(d[1].id.Vouch(keys.Device()), "phone")))
	d[1].down()
	id := d[0].share(pack, "for all of Bob's devices")
	phone.up().update(func(tx *replica.Tx) error { return tx.Follow(pack, "orchard", ontology.ViaToken) })
	phone.dial(d[0])
	ok(t, phone.syncer.Join(t.Context(), pack, d[0].id.Cert))
	phone.gets(id)
	phone.gets(d[0].share(pack, "and from now on"))
}

func TestARemovedMemberGetsNothingMore(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob", "Mallory")
	alice, bob, mallory := d[0], d[1], d[2]
	other := alice.create("still shared") // so that the connection and its gossip stay up
	alice.add(other, mallory)
	alice.remove(pack, mallory)
	secret := alice.share(pack, "after the removal")
	bob.gets(secret)
	mallory.gets(alice.share(other, "in the other pack"))
	mallory.down() // so that she shows her certificate and her grant again
	mallory.up()
	eventually(t, "Mallory asks and is refused", func() bool {
		fault := mallory.sees(pack, alice).Fault
		return fault != nil && strings.Contains(fault.Error(), "does not share")
	})
	if mallory.holds(secret) {
		t.Error("a removed member read what was promoted afterwards")
	}
}

func TestBothBranchesOfACopiedDeviceReachEveryone(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob := d[0], d[1]
	alice.gets(bob.share(pack, "before the copy"))
	bob.down()
	twin := newDevice(t, bob.id)
	twin.up().update(func(tx *replica.Tx) error { return tx.Follow(pack, "orchard", ontology.ViaToken) })
	twin.dial(alice)
	ok(t, twin.syncer.Join(t.Context(), pack, alice.id.Cert))
	fromTwin, fromBob := twin.share(pack, "one", "two", "three"), bob.share(pack, "another two")
	alice.gets(fromTwin)
	twin.down()
	bob.up().gets(fromTwin)
	alice.gets(fromBob)
	agree(t, pack, alice, bob)
}

func TestAHomeAndItsCopyAreBothHeardWhileBothAreOnline(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob := d[0], d[1]
	twin := newDevice(t, bob.id)
	twin.up().update(func(tx *replica.Tx) error { return tx.Follow(pack, "orchard", ontology.ViaToken) })
	twin.dial(alice)
	ok(t, twin.syncer.Join(t.Context(), pack, alice.id.Cert))
	bob.share(pack, texts(200)...) // too large for gossip
	twin.share(pack, texts(300)...)
	agree(t, pack, alice, bob, twin)
}
