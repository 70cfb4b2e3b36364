// Package replica is one device's copy of the ledger, and the state that
// follows from it. Entries that this device writes and entries from peers take
// the same way in: [Tx.accept], then [Tx.apply], then [Tx.settle].
//
// It decides nothing for a caller: who may see or do what is for the use
// cases in package node. It knows nothing of the network.
package replica

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"kith/ledger"
	"kith/node/store"
	"kith/ontology"
	"kith/trust"
)

// Options are what a replica takes from its surroundings.
type Options struct {
	Now func() time.Time
	// Settled, if set, is called inside the transaction for each item whose
	// record changed. It may write keys of its own to tx.Store.
	Settled func(tx *Tx, item *Settled)
	// Voted, if set, is called likewise for feedback, and again if membership changes its worth.
	Voted func(tx *Tx, feedback *Voted)
}

// A Replica is safe for concurrent use. Writers take turns; readers never wait.
type Replica struct {
	store *store.Store
	opts  Options
	view  atomic.Pointer[View]

	writing sync.Mutex
	classes map[string]*Class // by their encoding; guarded by writing

	watching sync.RWMutex
	watchers map[*func(*Update)]bool
}

// An Update says what one transaction changed, once that is on disk.
type Update struct {
	// Written holds the entries that this device signed, by pack.
	Written map[ontology.PackID][]*ledger.Entry
	// Grown lists the packs that have new entries or bodies, from anyone.
	Grown []ontology.PackID
	// Rosters is set if a pack was added, or its membership has new entries.
	Rosters bool
	// Received is set if a peer delivered what is new.
	Received bool
	// Docs counts the items that may now be indexed.
	Docs int
}

// Open loads the replica of the device that id names.
func Open(st *store.Store, id *trust.Identity, opts Options) (*Replica, error) {
	r, err := load(st, id, opts)
	if err != nil {
		return nil, fmt.Errorf("%w; run `kith doctor --repair`", err)
	}
	return r, r.Update(func(tx *Tx) error { return tx.Introduce(tx.Personal()) })
}

func load(st *store.Store, id *trust.Identity, opts Options) (*Replica, error) {
	r := &Replica{store: st, opts: opts, classes: map[string]*Class{}, watchers: map[*func(*Update)]bool{}}
	v := &View{Identity: id, store: st, finder: newFinder()}
	if err := v.loadPacks(); err != nil {
		return nil, err
	}
	if err := v.loadHoles(); err != nil {
		return nil, err
	}
	if err := v.loadChoices(); err != nil {
		return nil, err
	}
	if err := r.loadCatalog(v); err != nil {
		return nil, err
	}
	v.finder.extend(v.rows)
	r.view.Store(v)
	return r, nil
}

// View returns the state as it is now.
func (r *Replica) View() *View { return r.view.Load() }

// Update runs f as one atomic transaction, and returns once that is on disk.
// If f fails, nothing changes.
func (r *Replica) Update(f func(*Tx) error) error {
	update, err := r.commit(f)
	if err != nil {
		return err
	}
	// Outside the lock, so that the next writer's batch shares this sync.
	if err := r.store.Sync(); err != nil {
		return err
	}
	if len(update.Grown) > 0 || update.Rosters {
		r.watching.RLock()
		defer r.watching.RUnlock()
		for watcher := range r.watchers {
			(*watcher)(update)
		}
	}
	return nil
}

func (r *Replica) commit(f func(*Tx) error) (*Update, error) {
	r.writing.Lock()
	defer r.writing.Unlock()
	tx := r.begin()
	if err := f(tx); err != nil {
		return nil, err
	}
	if err := tx.derive(); err != nil {
		return nil, err
	}
	if err := tx.Store.Commit(); err != nil {
		return nil, err
	}
	r.view.Store(tx.publish())
	for _, f := range tx.committed {
		f()
	}
	return &tx.update, nil
}

// Watch calls f after each update, until stop is called. Calls may overlap. f
// holds up the writer, so it only hands the news on, and never writes.
func (r *Replica) Watch(f func(*Update)) (stop func()) {
	r.watching.Lock()
	defer r.watching.Unlock()
	r.watchers[&f] = true
	return func() {
		r.watching.Lock()
		defer r.watching.Unlock()
		delete(r.watchers, &f)
	}
}
