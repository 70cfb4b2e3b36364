package feed

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	settleTime = 200 * time.Millisecond // an editor saves in several steps
	// rescanTime catches what sends no event: network folders, and folders beyond the system's limit of watches.
	rescanTime = 30 * time.Second
)

// Watch is [Run], again whenever something changes, until ctx ends or the sink fails.
func Watch(ctx context.Context, sink Sink, paths []string, progress, done func(Tally)) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	watch := func(dir string) { _ = watcher.Add(dir) }
	for {
		for _, path := range paths {
			path, _ = Resolve(path)
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				watch(filepath.Dir(path)) // saving may replace the file itself
			}
		}
		tally, err := (&run{sink: sink, progress: progress, onFolder: watch}).all(ctx, paths)
		if err != nil {
			return err
		}
		done(tally)
		if err := awaitChange(ctx, watcher); err != nil {
			return err
		}
	}
}

func awaitChange(ctx context.Context, watcher *fsnotify.Watcher) error {
	var settled <-chan time.Time
	rescan := time.After(rescanTime)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-settled:
			return nil
		case <-rescan:
			return nil
		case <-watcher.Errors: // events were lost
		case event := <-watcher.Events:
			if event.Op == fsnotify.Chmod {
				continue
			}
		}
		if settled == nil {
			settled = time.After(settleTime)
		}
	}
}
