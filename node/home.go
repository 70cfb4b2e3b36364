package node

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"

	"kith/trust"
)

// The folders of a home. Only the user can enter them.
const (
	keysDir  = "keys"
	storeDir = "store"
	indexDir = "index"
	runDir   = "run"
)

// A Home is the absolute path of a node's folder.
type Home string

// GateVariable names the socket that a command under `kith run` has in place of a home.
const GateVariable = "KITH_SOCKET"

// FindHome returns $KITH_HOME, or else the system's place for user data.
func FindHome() (Home, error) {
	if os.Getenv(GateVariable) != "" {
		return "", NeedsPerson.Errorf("this needs kith's home, which is out of reach inside `kith run`; ask your person to do it outside")
	}
	dir := os.Getenv("KITH_HOME")
	if dir == "" {
		data, err := userDataDir()
		if err != nil {
			return "", fmt.Errorf("%w; set KITH_HOME to a folder for kith", err)
		}
		dir = filepath.Join(data, "kith")
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

func userDataDir() (string, error) {
	switch runtime.GOOS {
	case "darwin":
		return os.UserConfigDir()
	case "windows":
		return os.UserCacheDir() // %LocalAppData%, since a roaming profile would copy the device's key
	}
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	dir, err := os.UserHomeDir()
	return filepath.Join(dir, ".local", "share"), err
}

func (h Home) path(parts ...string) string {
	return filepath.Join(append([]string{string(h)}, parts...)...)
}

// RunFile returns the path of a socket, a lock or a log.
func (h Home) RunFile(name string) string { return h.path(runDir, name) }

// LockFile returns the path that is locked by whoever has the store open.
func (h Home) LockFile() string { return h.RunFile("daemon.lock") }

func (h Home) keyFile() string { return h.path(keysDir, "device") }

// Exists reports whether a person's device lives here.
func (h Home) Exists() bool {
	_, err := os.Stat(h.keyFile())
	return !errors.Is(err, fs.ErrNotExist)
}

// Prepare makes the home's folders, where they are missing.
func (h Home) Prepare() error {
	if held, err := os.ReadDir(string(h)); err == nil && len(held) == 0 {
		if err := os.Chmod(string(h), 0o700); err != nil {
			return err
		}
	}
	for _, dir := range []string{keysDir, storeDir, indexDir, runDir} {
		if err := os.MkdirAll(h.path(dir), 0o700); err != nil {
			return fmt.Errorf("%w; set KITH_HOME to a folder that you can write to", err)
		}
	}
	return nil
}

func (h Home) identity() (*trust.Identity, error) {
	data, err := os.ReadFile(h.keyFile())
	if err != nil {
		return nil, err
	}
	id, err := trust.ParseIdentity(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", h.keyFile(), err)
	}
	return id, nil
}

// saveIdentity writes the device's keys, whole or not at all, with mode 0600.
func (h Home) saveIdentity(id *trust.Identity) error {
	if err := atomic.WriteFile(h.keyFile(), bytes.NewReader(id.Marshal())); err != nil {
		return err
	}
	// The new name must be on disk before anything is signed with these keys.
	return syncDir(h.path(keysDir))
}

func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
