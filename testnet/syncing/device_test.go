package syncing

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/libp2p/go-libp2p/core/peer"

	"kith/ledger"
	"kith/node/replica"
	"kith/node/store"
	"kith/ontology"
	"kith/sync/catchup"
	"kith/sync/mesh"
	"kith/trust"
)

var quiet = slog.New(slog.DiscardHandler)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

// A device is a replica that can be brought on and off the network.
type device struct {
	*replica.Replica
	t     testing.TB
	id    *trust.Identity
	store *store.Store
	// face is what the syncer sees of the replica. Replace it to misbehave.
	face   catchup.Replica
	mesh   *mesh.Mesh
	syncer *catchup.Syncer
	stop   func()
}

func newPerson(t testing.TB, name string) *device {
	id, _, err := trust.NewPerson(name, "laptop")
	ok(t, err)
	return newDevice(t, id)
}

func newDevice(t testing.TB, id *trust.Identity) *device {
	d := &device{t: t, id: id, store: must(store.Open("store", vfs.NewMem()))}
	d.Replica = must(replica.Open(d.store, id, replica.Options{Now: time.Now}))
	d.face = d
	t.Cleanup(func() {
		d.down()
		ok(t, d.store.Close())
	})
	return d
}

func (d *device) Ingest(pack ontology.PackID, from ontology.PersonID, opened ledger.Opened) (catchup.Receipt, error) {
	r, err := d.Replica.Ingest(pack, from, opened)
	return catchup.Receipt{New: r.New, Replayed: r.Replayed, Bodies: r.Bodies, Behind: r.Behind, Refused: r.Refused}, err
}

func (d *device) peer() peer.ID { return mesh.PeerID(d.id.Device()) }

func (d *device) up() *device {
	if d.stop != nil {
		return d
	}
	d.mesh = must(mesh.Start(mesh.Config{Key: d.id.Signing, Mode: mesh.Loopback, Store: d.store, Log: quiet}))
	d.syncer = must(catchup.Start(d.mesh, d.id, d.face, quiet))
	d.stop = d.Watch(func(u *replica.Update) { d.syncer.Changed(u.Written, u.Grown, u.Rosters) })
	return d
}

func (d *device) down() {
	if d.stop != nil {
		d.syncer.Close()
		d.stop()
		ok(d.t, d.mesh.Close())
		d.stop = nil
	}
}

func (d *device) update(f func(*replica.Tx) error) {
	d.t.Helper()
	ok(d.t, d.Update(f))
}

func (d *device) create(name string) (pack ontology.PackID) {
	d.update(func(tx *replica.Tx) (err error) {
		pack, err = tx.Create(name, ontology.ViaToken)
		return err
	})
	return pack
}

func (d *device) change(pack ontology.PackID, kind string, c trust.Change) {
	d.update(func(tx *replica.Tx) error {
		_, err := tx.Write(pack, kind, c)
		return err
	})
}

func (d *device) dial(other *device) {
	d.t.Helper()
	ok(d.t, d.mesh.Connect(d.t.Context(), other.peer(), other.mesh.Addrs(), nil))
}

// add lets others into a pack, as an invite would.
func (d *device) add(pack ontology.PackID, others ...*device) {
	for _, o := range others {
		d.up().change(pack, trust.KindGrant, trust.Change{Certs: []trust.Cert{o.id.Cert}, Rank: trust.Writer})
		o.up().update(func(tx *replica.Tx) error { return tx.Follow(pack, pack.Short(), ontology.ViaToken) })
		o.dial(d)
		ok(d.t, o.syncer.Join(d.t.Context(), pack, d.id.Cert))
	}
}

func (d *device) remove(pack ontology.PackID, o *device) {
	d.change(pack, trust.KindRemove, trust.Change{Person: o.id.Person(), Keep: d.View().Pack(pack).Logs.TipsOf(o.id.Person())})
}

// share promotes each text with an entry of its own, and returns the last one's id.
func (d *device) share(pack ontology.PackID, texts ...string) (id ontology.ID) {
	d.t.Helper()
	for batch := range slices.Chunk(texts, 1000) {
		d.update(func(tx *replica.Tx) error {
			for _, text := range batch {
				body, err := ontology.Item{Author: tx.Me(), Kind: ontology.Fact, Text: text}.Body()
				if err != nil {
					return err
				}
				id = body.ID
				act := ontology.Act{Targets: []ontology.Target{{Item: id}}, Tier: ontology.Knowledge, Via: ontology.ViaToken}
				if err := tx.Act(pack, ontology.Promote, act, body); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return id
}

func (d *device) holds(id ontology.ID) bool { return must(d.View().Item(id)) != nil }

func (d *device) gets(id ontology.ID) {
	d.t.Helper()
	eventually(d.t, d.id.Cert.Name+" gets the item", func() bool { return d.holds(id) })
}

// sees returns how another device stands, as d has it.
func (d *device) sees(pack ontology.PackID, other *device) catchup.Peer {
	for _, p := range d.syncer.Peers(pack) {
		if p.Cert.Device() == other.id.Device() {
			return p
		}
	}
	return catchup.Peer{}
}

func agree(t testing.TB, pack ontology.PackID, devices ...*device) {
	t.Helper()
	eventually(t, "the ledgers agree", func() bool {
		return !slices.ContainsFunc(devices, func(d *device) bool { return !slices.Equal(d.Tips(pack), devices[0].Tips(pack)) })
	})
}

// team returns a pack with its owner first, all connected to the owner and agreed.
func team(t testing.TB, names ...string) (ontology.PackID, []*device) {
	var all []*device
	for _, name := range names {
		all = append(all, newPerson(t, name))
	}
	pack := all[0].create("orchard")
	all[0].add(pack, all[1:]...)
	agree(t, pack, all...)
	return pack, all
}
