package store

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	pebbleds "github.com/ipfs/go-ds-pebble"
)

// Reserve is the room that no write may take. Pebble ends the process when a
// commit fails, so writes stop while its log and a flush still fit.
const Reserve = 64 << 20

// ErrFull refuses a write for want of room. Nothing of it is stored.
var ErrFull = errors.New("the disk is full")

// Free returns the room on the store's disk, in bytes, if the file system says.
func (s *Store) Free() (bytes uint64, known bool) {
	usage, err := s.fs.GetDiskUsage(s.dir)
	return usage.AvailBytes, err == nil
}

func (s *Store) hasRoom(size int) error {
	need := Reserve + 2*uint64(size) // once in the log, once in a table
	if free, known := s.Free(); known && free < need {
		return fmt.Errorf("%w: %d MB are free at %s, and kith needs %d to write; make room and try again", ErrFull, free>>20, s.dir, need>>20)
	}
	return nil
}

// write is use, for a change of about size bytes.
func (s *Store) write(size int, f func() error) error {
	if err := s.hasRoom(size); err != nil {
		return err
	}
	for {
		parked := false
		err := s.use(func() error {
			if parked = s.parked; parked {
				return nil
			}
			return f()
		})
		if !parked {
			return err
		}
		if err := s.reopen(false); err != nil {
			return err
		}
	}
}

// start opens Pebble. Parked, it only reads, and so needs no room at all.
func (s *Store) start(parked bool) (err error) {
	opts := options(s.fs)
	opts.ReadOnly = parked
	opts.EventListener = &pebble.EventListener{
		BackgroundError: s.failedInBackground,
		// The read fails, and says so. Pebble's default is to end the process.
		DataCorruption: func(pebble.DataCorruptionInfo) {},
	}
	data, err := pebbleds.NewDatastore(s.dir, pebbleds.WithPebbleOpts(opts))
	if err == nil {
		s.data, s.parked = data, parked
	}
	return err
}

// failedInBackground parks the store when a flush or a compaction cannot
// succeed, which Pebble would try again without pause.
func (s *Store) failedInBackground(err error) {
	if !vfs.IsNoSpaceError(err) && !pebble.IsCorruptionError(err) {
		slog.Error("store", "error", err)
	} else if s.parking.CompareAndSwap(false, true) {
		go func() { // Pebble holds its own lock here
			defer s.parking.Store(false)
			slog.Error("the store rests until the next write; see `kith doctor`", "error", errors.Join(err, s.reopen(true)))
		}()
	}
}

func (s *Store) reopen(parked bool) error {
	// Calls nest, so one that waited in Lock would hold up the calls that it waits for.
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if done, err := s.tryReopen(parked); done {
			return err
		}
	}
	return errors.New("the store is busy; try again")
}

func (s *Store) tryReopen(parked bool) (done bool, err error) {
	s.reopening.Lock()
	defer s.reopening.Unlock()
	if s.closed {
		return true, ErrClosed
	}
	if !s.open.TryLock() {
		return false, nil
	}
	defer s.open.Unlock()
	if s.parked == parked {
		return true, nil
	}
	// The adapter's Close would flush, and wait for ever on a full disk. Pebble's syncs its log.
	if err := s.data.DB.Close(); err != nil && !s.parked {
		logger{}.Fatalf("%v", err)
	}
	if err = s.start(parked); err != nil {
		if err := s.start(true); err != nil {
			logger{}.Fatalf("%v", err)
		}
	}
	return true, err
}
