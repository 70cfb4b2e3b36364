package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The folders beside a store, by the ends of their names.
const (
	// Damaged is the old store, kept while it holds something that could not be read.
	Damaged = ".damaged"
	copying = ".copying"
	mended  = ".mended"
	spent   = ".spent"
)

// Check reads every key, and so checks every checksum.
func (s *Store) Check(ctx context.Context) error {
	return s.Scan("", func(_, _ []byte) error { return ctx.Err() })
}

// Salvage copies all that can be read of a closed store, has mend work on the
// copy, and puts that in its place. If either fails, the store is as it was.
// It returns how many stretches of keys were unreadable.
func Salvage(ctx context.Context, dir string, mend func(*Store) error) (lost int, err error) {
	old := &Store{dir: dir, fs: vfs.Default}
	if err := errors.Join(finishSalvage(dir), os.RemoveAll(dir+copying), os.Mkdir(dir+copying, 0o700)); err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir + copying)
	if err := old.start(true); err != nil {
		return 0, fmt.Errorf("the store does not open at all: %w", err)
	}
	fresh, err := Open(dir+copying, nil)
	if err != nil {
		return 0, errors.Join(err, old.Close())
	}
	if lost, err = old.copyTo(ctx, fresh); err == nil {
		err = fresh.checkFormat()
	}
	if err == nil {
		err = mend(fresh)
	}
	if err := errors.Join(err, fresh.Sync(), old.Close(), fresh.Close()); err != nil {
		return lost, err
	}
	if err := errors.Join(os.Rename(dir+copying, dir+mended), finishSalvage(dir)); err != nil {
		return lost, err
	}
	if lost == 0 {
		return 0, os.RemoveAll(dir + spent)
	}
	// An earlier one lacks what was written since, so this one goes inside it.
	kept := dir + Damaged
	for _, err := os.Stat(kept); err == nil; _, err = os.Stat(kept) {
		kept = filepath.Join(kept, "later")
	}
	return lost, os.Rename(dir+spent, kept)
}

// finishSalvage puts a mended copy in place. A crash in between must not look like an empty store.
func finishSalvage(dir string) error {
	if _, err := os.Stat(dir + mended); err != nil {
		return os.RemoveAll(dir + spent)
	}
	if err := os.RemoveAll(dir + spent); err != nil {
		return err
	}
	if err := os.Rename(dir, dir+spent); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Rename(dir+mended, dir)
}

func (s *Store) copyTo(ctx context.Context, to *Store) (lost int, err error) {
	it, err := s.data.DB.NewIter(nil)
	if err != nil {
		return 0, err
	}
	defer it.Close()
	tx, size, last := to.Begin(), 0, []byte("/")
	for ok := it.First(); ctx.Err() == nil; ok = it.Next() {
		if !ok && it.Error() != nil {
			if !pebble.IsCorruptionError(it.Error()) {
				return lost, it.Error()
			}
			lost++
			ok = seekPast(it, last)
		}
		if !ok {
			return lost, tx.Commit()
		}
		last = append(last[:0], it.Key()...)
		tx.Put(string(last), slices.Clone(it.Value()))
		if size += len(last) + len(it.Value()); size > 2<<20 {
			if err := tx.Commit(); err != nil {
				return lost, err
			}
			tx, size = to.Begin(), 0
		}
	}
	return lost, ctx.Err()
}

// seekPast finds the first readable key after a damaged block, whose own keys nobody knows.
func seekPast(it *pebble.Iterator, last []byte) bool {
	// It steps ever wider from the last key that was read. Keys are ASCII.
	var beyond []byte
	for i := len(last) - 1; i >= 0 && beyond == nil; i-- {
		for b := last[i] + 1; b <= 0x80 && beyond == nil; b++ {
			if key := slices.Concat(last[:i], []byte{b}); it.SeekGE(key) || it.Error() == nil {
				beyond = key
			}
		}
	}
	if beyond == nil {
		return false
	}
	// The step may have passed sound keys, which can be reached from behind.
	for ok := it.SeekLT(beyond); ok && string(it.Key()) > string(last); ok = it.Prev() {
		beyond = slices.Clone(it.Key())
	}
	return it.SeekGE(beyond)
}
