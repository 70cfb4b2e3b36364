package node

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gofrs/flock"

	"kith/trust"
)

// Created describes a new home.
type Created struct {
	Name   string `json:"name"`
	Person string `json:"person"`
	Device string `json:"device"`
	Home   Home   `json:"home"`
	// RecoveryCode is the root key of a new person. No copy is kept.
	RecoveryCode string `json:"recovery_code,omitempty"`
	Token        string `json:"token,omitempty"`
}

// Init makes a new person, with this home as their main device.
func Init(home Home, name string, withToken bool) (Created, error) {
	id, code, err := trust.NewPerson(strings.TrimSpace(name), deviceLabel())
	if err != nil {
		return Created{}, err
	}
	created, err := create(home, id, withToken)
	created.RecoveryCode = code.String()
	return created, err
}

func describeHome(home Home, id *trust.Identity) Created {
	return Created{Name: id.Cert.Name, Person: id.Person().Short(), Device: id.Device().Short(), Home: home}
}

// deviceLabel is what the person's devices, and their packs' members, call this one.
func deviceLabel() string {
	host, _ := os.Hostname()
	if host, _, _ = strings.Cut(host, "."); trust.CheckName(host) != nil {
		return "device"
	}
	return host
}

// create gives a home its identity. It never overwrites one.
func create(home Home, id *trust.Identity, withToken bool) (_ Created, err error) {
	if err := home.Prepare(); err != nil {
		return Created{}, err
	}
	// Holding the daemon's lock keeps out a second init, and a daemon until the store is closed.
	lock := flock.New(home.LockFile())
	locked, err := lock.TryLock()
	if err != nil {
		return Created{}, err
	}
	defer lock.Close()
	if !locked || home.Exists() {
		return Created{}, fmt.Errorf("%s is already a kith home; set KITH_HOME to another folder to make a second one", home)
	}
	if held, _ := os.ReadDir(home.path(storeDir)); len(held) > 0 {
		return Created{}, fmt.Errorf("%s holds a store but not its keys; put %s back, or set KITH_HOME to another folder", home, home.keyFile())
	}
	if err := home.saveIdentity(id); err != nil {
		return Created{}, err
	}
	n, err := Open(home, Options{})
	if err != nil { // keys whose recovery code nobody has seen must not stay
		return Created{}, errors.Join(err, os.Remove(home.keyFile()), os.RemoveAll(home.path(storeDir)))
	}
	defer func() { err = errors.Join(err, n.Close()) }()
	created := describeHome(home, id)
	if withToken {
		created.Token, err = mintToken(n, "made with the home")
	}
	return created, err
}
