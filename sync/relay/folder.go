package relay

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A Store holds a mailbox's letters by name.
type Store interface {
	Put(ctx context.Context, name string, data []byte) error
	// Get fails with [fs.ErrNotExist] if there is no such name.
	Get(ctx context.Context, name string) ([]byte, error)
	// Delete succeeds if there is no such name.
	Delete(ctx context.Context, name string) error
	List(ctx context.Context, each func(Object)) error
}

// An Object is one letter as a store lists it.
type Object struct {
	Name    string
	Size    int64
	Written time.Time
}

// Folder is a store with one file for each letter.
func Folder(dir string) (Store, error) { return folder(dir), os.MkdirAll(dir, 0o700) }

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) Put(_ context.Context, name string, data []byte) error {
	return writeFile(f.path(name), data)
}

func (f folder) Get(_ context.Context, name string) ([]byte, error) { return os.ReadFile(f.path(name)) }

func (f folder) Delete(_ context.Context, name string) error {
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) List(_ context.Context, each func(Object)) error {
	entries, err := os.ReadDir(string(f))
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			each(Object{Name: e.Name(), Size: info.Size(), Written: info.ModTime()})
		}
	}
	return err
}

// writeFile leaves either all of data at path, or what was there before.
func writeFile(path string, data []byte) error {
	f, err := os.OpenFile(path+".part", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
