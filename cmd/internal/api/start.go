package api

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"kith/node"
)

// startWait bounds the wait for a daemon to open its store.
const startWait = time.Minute

// A startError says why there is no daemon to call.
type startError struct{ error }

// NoHome is the error for a command that needs a home where there is none.
func NoHome(home node.Home) error {
	return fmt.Errorf("there is no kith home at %s; run `kith init --name YOU` first", home)
}

func answers(ctx context.Context, home node.Home) bool {
	conn, err := dial(ctx, home.RunFile(socketFile))
	return err == nil && conn.Close() == nil
}

// current returns a connection, or nil if the daemon is not running or must be replaced.
func current(ctx context.Context, home node.Home) net.Conn {
	conn, err := dial(ctx, home.RunFile(socketFile))
	if err == nil && outdates(conn) {
		conn.Close()
		return nil
	}
	return conn
}

// connect reaches the daemon, which it starts or replaces if need be.
func connect(ctx context.Context, home node.Home) (net.Conn, error) {
	if conn := current(ctx, home); conn != nil {
		return conn, nil
	}
	if err := start(ctx, home); err != nil {
		return nil, startError{err}
	}
	return dial(ctx, home.RunFile(socketFile))
}

// start returns once a daemon answers. Of commands that come at once, one starts it and the rest wait.
func start(ctx context.Context, home node.Home) error {
	if !home.Exists() {
		return NoHome(home)
	}
	if err := home.Prepare(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	late := fmt.Errorf("the daemon has not answered after %v; see %s", startWait, home.RunFile(logFile))
	lock := flock.New(home.RunFile(startLock))
	defer lock.Close()
	if locked, _ := lock.TryLockContext(ctx, lockPoll); !locked {
		return late
	}
	if conn := current(ctx, home); conn != nil {
		return conn.Close()
	}
	if answers(ctx, home) && retire(ctx, home) {
		awaitReturn(ctx, home)
	}
	if answers(ctx, home) {
		return nil
	}
	exited, err := spawn(home)
	if err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	for !answers(ctx, home) {
		select {
		case said := <-exited:
			if answers(ctx, home) {
				return nil
			}
			return fmt.Errorf("the daemon could not start: %s", said)
		case <-ctx.Done():
			return late
		case <-time.After(lockPoll):
		}
	}
	return nil
}

// spawn starts a daemon that outlives this process. If it exits, its last words come on the channel.
func spawn(home node.Home) (<-chan string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	log, err := openLog(home)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := exec.Command(program, "up", "--on-demand")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, detached
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "KITH_TOKEN=") || strings.HasPrefix(v, "KITH_PASSPHRASE=") || strings.HasPrefix(v, "KITH_RECOVERY_CODE=")
	}), "KITH_HOME="+string(home))
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan string, 1)
	go func() {
		status := cmd.Wait()
		text, _ := os.ReadFile(home.RunFile(logFile))
		if i := strings.LastIndex("\n"+string(text), "\nkith: "); i >= 0 {
			exited <- strings.TrimSpace(string(text[i+len("kith: "):]))
		} else {
			exited <- fmt.Sprintf("%v; see %s", status, home.RunFile(logFile))
		}
	}()
	return exited, nil
}
