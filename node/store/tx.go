package store

import (
	"context"
	"maps"
	"slices"

	ds "github.com/ipfs/go-datastore"
)

// A Tx gathers writes into one atomic batch, and reads its own. It takes no
// lock: its user keeps out writers of the same keys.
type Tx struct {
	store  *Store
	writes map[string][]byte
	err    error
}

// Begin starts a transaction. One that is dropped leaves no trace.
func (s *Store) Begin() *Tx { return &Tx{store: s, writes: map[string][]byte{}} }

// Get returns a key's value, or nil. A failed read also fails the commit.
func (tx *Tx) Get(key string) ([]byte, error) {
	if value, ok := tx.writes[key]; ok {
		return value, nil
	}
	value, err := tx.store.Get(key)
	tx.Fail(err)
	return value, err
}

// Put sets a key to a value that is not empty, or deletes it if value is nil.
func (tx *Tx) Put(key string, value []byte) { tx.writes[key] = value }

// Fail makes the commit fail with err, unless that is nil.
func (tx *Tx) Fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

// Commit makes all of the writes visible at once. They are not yet durable:
// call [Store.Sync] before telling anyone.
func (tx *Tx) Commit() error {
	if tx.err != nil || len(tx.writes) == 0 {
		return tx.err
	}
	s, ctx := tx.store, context.Background()
	size := 0
	for key, value := range tx.writes {
		size += len(key) + len(value)
	}
	return s.write(size, func() error {
		batch, err := s.data.Batch(ctx)
		if err != nil {
			return err
		}
		// Pebble's memtable takes keys fastest in order.
		for _, key := range slices.Sorted(maps.Keys(tx.writes)) {
			if value := tx.writes[key]; value != nil {
				err = batch.Put(ctx, ds.RawKey(key), value)
			} else {
				err = batch.Delete(ctx, ds.RawKey(key))
			}
			if err != nil {
				return err
			}
		}
		defer s.written.Add(1)
		return batch.Commit(ctx)
	})
}
