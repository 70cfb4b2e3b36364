package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// tableSize is where Load begins another table, so that no later compaction rewrites them all.
const tableSize = 8 << 20

// Load makes a store in an empty folder, from keys that come in order. It
// writes Pebble's tables directly, which spares the log and every compaction.
func Load(ctx context.Context, dir string, scan func(visit func(key, value []byte) error) error) (err error) {
	s, err := Open(dir, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	opts := sstable.WriterOptions{TableFormat: s.data.DB.TableFormat(), FilterPolicy: bloom.FilterPolicy(10)}
	var paths []string
	var table *sstable.Writer
	finish := func() (err error) {
		if table != nil {
			err = table.Close()
		}
		table = nil
		return err
	}
	err = scan(func(key, value []byte) error {
		if table == nil {
			paths = append(paths, filepath.Join(dir, fmt.Sprintf("load-%d", len(paths))))
			file, err := vfs.Default.Create(paths[len(paths)-1], vfs.WriteCategoryUnspecified)
			if err != nil {
				return err
			}
			table = sstable.NewWriter(objstorageprovider.NewFileWritable(file), opts)
		}
		if err := table.Set(key, value); err != nil || table.Raw().EstimatedSize() < tableSize {
			return errors.Join(err, ctx.Err())
		}
		return finish()
	})
	if err = cmp.Or(err, finish()); err != nil {
		return err
	}
	return s.data.DB.Ingest(ctx, paths)
}
