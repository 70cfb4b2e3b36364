package api

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"kith/cmd/internal/build"
	"kith/node"
)

// retirement is a daemon's answer to a newer build.
type retirement struct {
	// Returns is set if it will come back as the program that replaced its own.
	Returns bool `json:"returns"`
}

// ErrRetired ends [Run] when a newer build has asked for the home.
var ErrRetired = errors.New("a newer kith has taken over")

// upgraded is set by the first attempt. If the daemon comes back old, it is used as it is.
var upgraded atomic.Bool

// outdates reports whether this process should replace the daemon behind conn.
func outdates(conn net.Conn) bool {
	return build.This.Newer(conn.(greeted).daemon) && !build.Replaced() && !upgraded.Load()
}

// retire stops an older daemon. The caller holds the start lock, which keeps
// older programs from starting theirs. It reports whether a daemon is on its way back.
func retire(ctx context.Context, home node.Home) (returns bool) {
	upgraded.Store(true)
	var answer retirement
	if ask(ctx, home, "retire", &answer) != nil {
		return false // it has gone already, or stays
	}
	return answer.Returns
}

// awaitReturn gives a daemon that restarts itself the time to answer.
func awaitReturn(ctx context.Context, home node.Home) {
	const patience = 10 * time.Second
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil && !answers(ctx, home); {
		time.Sleep(lockPoll)
	}
}

// Alone stops the daemon, and keeps any from starting while f works on the home.
func Alone(ctx context.Context, home node.Home, f func() error) error {
	if err := home.Prepare(); err != nil {
		return err
	}
	starting, holding := flock.New(home.RunFile(startLock)), flock.New(home.LockFile())
	defer starting.Close()
	defer holding.Close()
	wait, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	busy := fmt.Errorf("another process is at work in %s; try again when it has ended", home)
	if locked, _ := starting.TryLockContext(wait, lockPoll); !locked {
		return busy
	}
	if _, err := Down(wait, home); err != nil {
		return err
	}
	if locked, _ := holding.TryLockContext(wait, lockPoll); !locked {
		return busy
	}
	return f()
}
