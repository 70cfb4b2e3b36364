//go:build linux || darwin

package confine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
)

// relayed are the signals that the command gets in kith's place.
var relayed = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// Run runs c under p and returns its exit status, which is 128+N after signal
// N. The command is killed when ctx ends.
func Run(ctx context.Context, p Policy, c Command) (status int, err error) {
	program, err := exec.LookPath(c.Args[0])
	if err != nil {
		return 0, fmt.Errorf("cannot run the command: %w", err)
	}
	pl, err := newPlan(p, program)
	if err != nil {
		return 0, err
	}
	tty, err := attach(c)
	if err != nil {
		return 0, fmt.Errorf("cannot give the command a terminal: %w", err)
	}
	defer tty.detach()
	signals := make(chan os.Signal, len(relayed))
	signal.Notify(signals, relayed...)
	defer signal.Stop(signals)

	// Linux ties a child's life to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	box, err := start(pl, program, c.Args, withoutDesktop(c.Env), tty)
	if err != nil {
		return 0, err
	}
	defer box.cleanUp()
	exited := make(chan error, 1)
	go func() { exited <- box.cmd.Wait() }()
	for stop := ctx.Done(); ; {
		select {
		case sig := <-signals:
			_ = syscall.Kill(-box.cmd.Process.Pid, sig.(syscall.Signal)) // it may just have ended
		case <-stop:
			_ = syscall.Kill(-box.cmd.Process.Pid, syscall.SIGKILL)
			stop = nil
		case err := <-exited:
			if box.cmd.ProcessState == nil {
				return 0, err
			}
			return exitStatus(box.cmd.ProcessState.Sys().(syscall.WaitStatus)), nil
		}
	}
}

// A sandbox is a started command that leads its own process group.
type sandbox struct {
	cmd     *exec.Cmd
	cleanUp func()
}

func exitStatus(ws syscall.WaitStatus) int {
	if ws.Signaled() {
		return 128 + int(ws.Signal())
	}
	return ws.ExitStatus()
}
