package store

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// scrubPatience bounds the wait for readers to let go of the old files.
const scrubPatience = time.Minute

// Scrub rewrites the store's files so that none holds a deleted value, and
// returns once the old ones are gone.
func (s *Store) Scrub(ctx context.Context) error {
	return s.write(0, func() error {
		// It writes everything again before the old files go.
		if err := s.hasRoom(int(s.data.DB.Metrics().Total().TablesSize / 2)); err != nil {
			return err
		}
		names, err := s.fs.List(s.dir)
		if err != nil {
			return err
		}
		logs := slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, ".log") })
		if err := s.data.DB.Flush(); err != nil {
			return err
		}
		if err := s.data.DB.Compact(ctx, []byte("/"), []byte("0"), false); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeoutCause(ctx, scrubPatience, errors.New("the store's old files are still in use"))
		defer cancel()
		// Pebble deletes files in the background, and has no call that waits for it.
		for poll := time.Tick(2 * time.Millisecond); ; {
			tables := s.data.DB.Metrics().Table
			if names, err = s.fs.List(s.dir); err != nil {
				return err
			}
			if tables.ZombieCount+tables.ObsoleteCount == 0 && !slices.ContainsFunc(logs, func(log string) bool { return slices.Contains(names, log) }) {
				return nil
			}
			select {
			case <-poll:
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	})
}
