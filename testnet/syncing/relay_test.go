package syncing

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"kith/ontology"
	"kith/sync/mesh"
	"kith/sync/relay"
	"kith/trust"
)

// withRelay starts a relay for a team's pack, and returns its folder.
func withRelay(t *testing.T, pack ontology.PackID, d []*device, quota relay.Quota) string {
	dir := t.TempDir()
	server := must(relay.Start(t.Context(), relay.Config{
		Dir: dir, Mode: mesh.Loopback, Store: must(relay.Folder(filepath.Join(dir, "mail"))), Quota: quota, Log: quiet,
	}))
	t.Cleanup(func() {
		for _, each := range d {
			each.down()
		}
		ok(t, server.Close())
	})
	d[0].change(pack, trust.KindRelays, trust.Change{Relays: []string{server.Link()}})
	agree(t, pack, d...)
	for _, each := range d {
		eventually(t, "the relay is reached", func() bool { r := each.syncer.Relays(pack); return len(r) == 1 && r[0].Connected })
	}
	return dir
}

func TestMembersNeverOnlineTogetherMeetThroughTheMailbox(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice Liddell", "Bob Cratchit")
	alice, bob := d[0], d[1]
	dir := withRelay(t, pack, d, relay.DefaultQuota)
	bob.down()
	fromAlice := alice.share(pack, "SES is still in sandbox mode")
	alice.down() // at once: closing must leave the mail

	person, letters := alice.id.Person(), 0
	ok(t, filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		letters++
		held := append(must(os.ReadFile(path)), e.Name()...)
		for _, plain := range []string{"sandbox", "Liddell", "Cratchit", "orchard", string(pack[:]), pack.Short(), string(person[:]), person.Short()} {
			if bytes.Contains(held, []byte(plain)) {
				t.Errorf("%s holds %q", e.Name(), plain)
			}
		}
		return nil
	}))
	if letters < 4 { // the key, two notes and a parcel
		t.Fatalf("the relay holds %d files", letters)
	}

	fromBob := bob.share(pack, "written with the network off")
	bob.up().gets(fromAlice)
	bob.down()
	alice.up().gets(fromBob)
	agree(t, pack, alice, bob)
}

func TestAFullMailboxIsReportedAndGoesOnInTurns(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	alice, bob := d[0], d[1]
	quota := relay.DefaultQuota
	quota.Sender = 700 << 10 // one bundle
	withRelay(t, pack, d, quota)
	bob.down()
	last := alice.share(pack, texts(2500)...)
	eventually(t, "the mailbox fills", func() bool { return errors.Is(alice.syncer.Relays(pack)[0].Fault, relay.ErrFull) })
	for turn := 0; !bob.holds(last); turn++ {
		if turn == 5 {
			t.Fatal("the rest never came")
		}
		alice.up().down()
		held := bob.View().Pack(pack).Logs.Len()
		bob.up()
		eventually(t, "Bob gets a part", func() bool { return bob.View().Pack(pack).Logs.Len() > held })
		bob.down()
	}
}

func TestTheMailboxCarriesNothingToARemovedMember(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob", "Mallory")
	alice, bob, mallory := d[0], d[1], d[2]
	dir := withRelay(t, pack, d, relay.DefaultQuota)
	bob.down()
	mallory.down()
	alice.remove(pack, mallory)
	secret := alice.share(pack, "after the removal")
	alice.down()
	for _, name := range must(filepath.Glob(filepath.Join(dir, "mail", "*"))) {
		if message, _ := mallory.id.Unseal(must(os.ReadFile(name))); bytes.Contains(message, []byte("after the removal")) {
			t.Error("a letter that Mallory can open holds the item")
		}
	}
	bob.up().gets(secret)
}

func TestMembersWithNoAddressForEachOtherArePutThrough(t *testing.T) {
	t.Parallel()
	pack, d := team(t, "Alice", "Bob")
	withRelay(t, pack, d, relay.DefaultQuota)
	for _, each := range d {
		each.down()
		ok(t, each.store.Put("/mesh/port", nil)) // so the other's memory of it is wrong
	}
	d[0].up()
	d[1].up()
	eventually(t, "they connect through the relay", func() bool { return d[0].sees(pack, d[1]).Relayed })
	d[1].gets(d[0].share(pack, texts(1000)...)) // more than a default circuit would carry
}
