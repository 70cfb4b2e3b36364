package sim

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"kith/ledger"
	"kith/node/people"
	"kith/node/replica"
	"kith/node/store"
	"kith/ontology"
	"kith/sandbox"
	"kith/trust"
)

type person struct {
	name  string
	id    ontology.PersonID
	code  trust.Recovery
	first *trust.Identity
	count uint64 // of their newest main device
}

func (p *person) String() string { return p.name }

// A device is one home.
type device struct {
	*replica.Replica
	name  string
	owner *person
	key   key
	disk  *vfs.MemFS
	store *store.Store
	skew  int64
	side  int // of a partition
	// guides are the devices that let this one into a pack, which it may ask before it knows the members.
	guides map[ontology.PackID]*device
	held   map[*fact]bool
	// heads are those of each pack as they have been, for a cheat to cite.
	heads map[ontology.PackID][][]ontology.Hash

	written []*ledger.Entry // by the transaction under way
	unsent  []*ledger.Entry
	rosters bool // changed since the packs were last told of devices
	waits   bool
}

func (d *device) String() string    { return d.name }
func (d *device) cert() *trust.Cert { return &d.View().Identity.Cert }

// add starts a device, on an empty disk or on a copy of another's.
func (w *world) add(p *person, id *trust.Identity, original *device) *device {
	d := &device{
		name: fmt.Sprintf("%s%d", p.name, len(w.devices)), owner: p, disk: vfs.NewCrashableMem(), key: key{count: id.Cert.Count},
		guides: map[ontology.PackID]*device{}, heads: map[ontology.PackID][][]ontology.Hash{},
	}
	if w.oneIn(2) {
		d.skew = w.rand.Int64N(2e10) - 1e10 // months either way
	}
	if original != nil {
		d.disk, d.key, d.guides = original.disk.CrashClone(vfs.CrashCloneCfg{}), original.key, maps.Clone(original.guides)
	}
	w.boot(d, id)
	w.devices = append(w.devices, d)
	return d
}

func (w *world) boot(d *device, id *trust.Identity) {
	var err error
	d.store, err = store.Open("store", d.disk)
	w.must(err)
	d.Replica, err = replica.Open(d.store, id, replica.Options{Now: func() time.Time { return time.UnixMilli(w.now + d.skew) }})
	w.must(err)
	d.held, d.unsent, d.rosters = map[*fact]bool{}, nil, true
	d.Watch(func(u *replica.Update) {
		d.rosters = d.rosters || u.Rosters
		for _, pack := range d.Packs() {
			d.written = append(d.written, u.Written[pack]...)
		}
	})
}

// try runs a transaction that the rules may refuse, and returns what it signed.
func (w *world) try(d *device, f func(*replica.Tx) error) []*ledger.Entry {
	err := d.Update(f)
	if !errors.Is(err, trust.ErrRank) && !errors.Is(err, trust.ErrStranger) && !errors.Is(err, trust.ErrRevoked) {
		w.must(err)
	}
	written := d.written
	d.written = nil
	for _, e := range written {
		w.signed(e)
		if h := e.Heads; !slices.Equal(h, pick(w, d.heads[e.PackID()])) {
			d.heads[e.PackID()] = append(d.heads[e.PackID()], h)
		}
	}
	d.unsent = append(d.unsent, written...)
	return written
}

// tend is the work that a daemon does by itself after its ledger has changed.
func (w *world) tend(d *device) {
	copied, err := d.View().Copied()
	w.must(err)
	if copied && !people.Revoked(d.View(), d.cert()) {
		w.reseed()
		next, err := d.View().Identity.Successor()
		w.must(err)
		w.try(d, func(tx *replica.Tx) error { return people.Part(tx, next) })
		w.tell("%v takes a new key", d)
	}
	if d.rosters || d.waits {
		w.try(d, func(tx *replica.Tx) (err error) {
			d.waits, err = people.Repeat(tx, func(pack ontology.PackID) bool { return tx.Pack(pack).Logs.Len() > 0 && d.guides[pack] == nil })
			return errors.Join(err, people.Announce(tx))
		})
		d.rosters = false
	}
	w.admitByRule(d)
	w.checkDevice(d)
}

func trustIn(v *replica.View, author ontology.PersonID) sandbox.Level {
	return sandbox.Strictest(v.Choice("trust/" + author.String()))
}

func (w *world) admitByRule(d *device) {
	v := d.View()
	for it, st := range w.standings(d) {
		if !st.Waiting || it.author == d.owner || trustIn(v, it.author.id) != sandbox.Trusted {
			continue
		}
		rec := w.record(d, it)
		arrival := sandbox.Arrival{Level: sandbox.Trusted, Offers: rec.Offers(st.Pack, v.Me()), Findings: it.findings}
		if arrival.Hold() == "" {
			w.decide(d, it, ontology.Admit, ontology.ViaRule)
		}
	}
}

func (w *world) record(d *device, it *item) *replica.Record {
	rec, err := d.View().Record(it.ID)
	w.must(err)
	return rec
}

// standings lists how each item stands in its own pack, in the order in which they were made.
func (w *world) standings(d *device) iter.Seq2[*item, ontology.Standing] {
	rows := map[ontology.ID][]ontology.Standing{}
	for row := range d.View().Rows(func(*replica.Class) bool { return true }) {
		rows[row.ID] = row.Standings
	}
	return func(yield func(*item, ontology.Standing) bool) {
		for _, it := range w.items {
			for _, st := range rows[it.ID] {
				if st.Pack == it.pack && st.Author == it.author.id && !yield(it, st) {
					return
				}
			}
		}
	}
}

// agentSees reports whether an agent that is granted every pack may read an item.
func (w *world) agentSees(d *device, st *ontology.Standing) bool {
	agent := ontology.Viewer{
		Agent: "agent", Now: w.now, Granted: func(ontology.PackID) bool { return true }, OpenClaims: func(ontology.PackID) bool { return false },
		Blocked: func(_ ontology.PackID, author ontology.PersonID) bool {
			return trustIn(d.View(), author) == sandbox.Blocked
		},
	}
	return agent.Sees(st) >= ontology.Whole
}
