package confine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	systemFolders = []string{
		"/usr", "/bin", "/sbin", "/System", "/Library", "/Applications", "/opt", "/nix",
		"/etc", "/etc/resolv.conf", "/var/db/timezone", "/var/db/dyld", "/var/select",
	}
	// The data volume is a second way to every user's files.
	scratchFolders = []string{"/System/Volumes/Data"}
)

// foreignSockets is empty: the profile allows no socket but the policy's.
func foreignSockets() []string { return nil }

func start(pl *plan, program string, args, env []string, tty *terminal) (*sandbox, error) {
	// The shared temporary folders hold other programs' sockets.
	tmp, err := os.MkdirTemp("", "kith-run-")
	if err == nil {
		tmp, err = filepath.EvalSymlinks(tmp)
	}
	if err != nil {
		return nil, err
	}
	pl.Views = append(pl.Views, view{tmp, writable})
	cmd := exec.Command("/usr/bin/sandbox-exec", append(append(seatbelt(pl, tty.name), "--", program), args[1:]...)...)
	cmd.Dir, cmd.Env = pl.Project, append(env, "TMPDIR="+tmp)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = tty.files[0], tty.files[1], tty.files[2]
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: tty.name != ""}
	if err := cmd.Start(); err != nil {
		os.RemoveAll(tmp)
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return &sandbox{cmd, func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // what it left running, if anything
		os.RemoveAll(tmp)
	}}, nil
}

func discardInput(fd int) error { return unix.IoctlSetPointerInt(fd, unix.TIOCFLUSH, unix.TCIFLUSH) }
