package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	if err := errors.Join(s.Put(formatKey, []byte("2")), s.Close()); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir, nil); err == nil || !strings.Contains(err.Error(), `format "2"`) {
		t.Error(err)
	}
	if _, err := s.Get(formatKey); !errors.Is(err, ErrClosed) {
		t.Error("a closed store gave", err)
	}
}

func TestScrubbingLeavesNoCopyOfADeletedValue(t *testing.T) {
	dir, secret := t.TempDir(), []byte(rand.Text())
	s := open(t, dir)
	onDisk := func() (files []string) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*"))
		for _, path := range paths {
			if data, _ := os.ReadFile(path); bytes.Contains(data, secret) {
				files = append(files, path)
			}
		}
		return files
	}
	// Far into the log, where reusing the file would not overwrite it.
	if err := errors.Join(s.Put("/a", make([]byte, 10_000)), s.Put("/b", secret)); err != nil || onDisk() == nil {
		t.Fatal("the value never reached the disk:", err)
	}
	if err := errors.Join(s.Put("/b", nil), s.Scrub(t.Context()), s.Close()); err != nil || onDisk() != nil {
		t.Error("still in", onDisk(), err)
	}
}
