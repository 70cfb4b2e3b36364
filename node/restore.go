package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"kith/node/backup"
	"kith/node/replica"
	"kith/node/store"
	"kith/ontology"
	"kith/trust"
)

// stageDir holds a store while it is being restored.
const stageDir = "restoring"

// RestoreRequest names a backup, and the ways to get a key if it holds none.
type RestoreRequest struct {
	From       backup.Place
	Passphrase string
	WithToken  bool
	// Link is from `kith device link`. Without one, Code is asked for the recovery code.
	Link string
	Code func() (string, error)
}

// Restored describes a restored home.
type Restored struct {
	Created
	// Made is when the backup was, and Replaces is the device that made it.
	Made     time.Time `json:"made"`
	Replaces string    `json:"replaces"`
	Main     bool      `json:"main"`
}

// Restore makes a home from a backup, as a new device, so that no log can fork.
// It never overwrites a home, and if it fails it leaves nothing behind.
func Restore(ctx context.Context, home Home, req RestoreRequest) (out Restored, err error) {
	if err := home.Vacant(); err != nil {
		return out, err
	}
	file, err := req.From.Open(ctx)
	if err != nil {
		return out, err
	}
	defer file.Close()
	archive, err := backup.Open(file, req.Passphrase)
	if err != nil {
		return out, err
	}
	defer archive.Close()
	var header backupHeader
	if ontology.Decode(archive.Header, &header) != nil || header.Cert.Verify() != nil {
		return out, backup.ErrDamaged
	}

	undo, err := stage(home)
	if err != nil {
		return out, err
	}
	defer undo()
	var key restoredKey
	err = fillStore(ctx, home.path(stageDir), archive, func() (*trust.Identity, error) {
		key, err = keyFor(ctx, &header, &req)
		return key.Identity, err
	})
	if err == nil {
		err = install(home, key.Identity)
	}
	if err != nil {
		return out, err
	}
	out = Restored{describeHome(home, key.Identity), timeOf(header.Made), header.Cert.Device().Short(), key.Cert.Main()}
	return out, withHome(home, func(s *Session) (err error) {
		if req.WithToken {
			out.Token, err = mintToken(s.Node, "made with the home")
		}
		if err == nil && key.link != nil {
			err = meetMain(ctx, s, key.link, key.main)
		}
		return err
	})
}

// stage makes the folder to restore into. undo removes it, and the folders above it that it made and that are empty.
func stage(home Home) (undo func(), err error) {
	var made []string
	for dir := string(home); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
			break
		}
		made = append(made, dir)
	}
	dir := home.path(stageDir)
	if err := os.MkdirAll(string(home), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set KITH_HOME to a folder that you can write to", err)
	}
	lock := flock.New(dir + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, cmp.Or(err, fmt.Errorf("another restore into %s is under way; wait for it", home))
	}
	undo = func() {
		os.RemoveAll(dir)
		lock.Close()
		for _, path := range append([]string{lock.Path()}, made...) {
			os.Remove(path)
		}
	}
	// What a restore that was killed left.
	if err := errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700)); err != nil {
		undo()
		return nil, err
	}
	return undo, nil
}

// fillStore unpacks an archive. It asks for a key only once that is whole, since a link serves once.
func fillStore(ctx context.Context, dir string, archive *backup.Reader, identity func() (*trust.Identity, error)) error {
	if err := store.Load(ctx, dir, archive.Scan); err != nil {
		return err
	}
	st, err := store.Open(dir, nil)
	if err != nil {
		return err
	}
	id, err := identity()
	if err == nil {
		_, err = replica.Open(st, id, replica.Options{Now: time.Now})
	}
	return errors.Join(err, st.Close())
}

// install makes the staged store the home's. The key file comes last, since it is what makes a home.
func install(home Home, id *trust.Identity) error {
	if err := home.Prepare(); err != nil {
		return err
	}
	lock := flock.New(home.LockFile())
	defer lock.Close()
	if locked, err := lock.TryLock(); !locked || home.Vacant() != nil {
		return cmp.Or(err, fmt.Errorf("a kith home was made at %s meanwhile; set KITH_HOME to another folder", home))
	}
	if err := errors.Join(os.Remove(home.path(storeDir)), os.Rename(home.path(stageDir), home.path(storeDir))); err != nil {
		return err
	}
	err := errors.Join(syncDir(string(home)), home.saveIdentity(id))
	if err != nil {
		err = errors.Join(err, os.RemoveAll(home.keyFile()), os.RemoveAll(home.path(storeDir)))
	}
	return err
}

// A restoredKey is the new device's identity, and the link that it came by, if any.
type restoredKey struct {
	*trust.Identity
	link *trust.Invite
	main *trust.Cert
}

func keyFor(ctx context.Context, header *backupHeader, req *RestoreRequest) (key restoredKey, err error) {
	switch {
	case req.Link != "":
		if key.link, err = parseDeviceLink(req.Link, time.Now()); err != nil {
			return key, err
		}
		config, err := networkConfig("")
		if err != nil {
			return key, err
		}
		key.Identity, key.main, err = takeLink(ctx, config, key.link, func(main *trust.Cert) error {
			if main.Person != header.Cert.Person {
				return errors.New("that link is from another person than the backup is; make one on your own main device")
			}
			return nil
		})
		return key, err
	case header.Keys != nil:
		old, err := trust.ParseIdentity(header.Keys)
		if err != nil {
			return key, err
		}
		key.Identity, err = old.Successor()
		return key, err
	}
	code, err := req.Code()
	if err != nil {
		return key, fmt.Errorf("this backup is not from your main device, so it takes --link, with a link from `kith device link`, or your recovery code: %w", err)
	}
	if key.Identity, err = recovered(code, header.Cert.Name, header.Count, time.Now()); err == nil && key.Person() != header.Cert.Person {
		err = errOthersCode
	}
	return key, err
}
