package confine

import (
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	initName = "kith-confine"
	// What the first process answers. Anything else is why it could not build the sandbox.
	started = "started"
	notRun  = "not run: "
)

// The sandbox's first process is this program under another name. Taking over
// here keeps it on the main thread, to which dropped privileges apply.
func init() {
	if len(os.Args) == 1 && os.Args[0] == initName && os.Getpid() == 1 {
		os.Exit(firstProcess(os.NewFile(3, "setup")))
	}
}

// firstProcess lives as long as the command. When it ends, the kernel kills
// all that is left in the sandbox.
func firstProcess(parent *os.File) int {
	signals := make(chan os.Signal, len(relayed))
	signal.Notify(signals, relayed...)
	var l launch
	err := gob.NewDecoder(parent).Decode(&l)
	if err == nil {
		err = enter(&l)
	}
	if err != nil {
		fmt.Fprint(parent, err)
		return 1
	}
	cmd := &exec.Cmd{
		Path: l.Program, Args: l.Args, Env: l.Env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: l.Terminal != ""},
	}
	if err := cmd.Start(); err != nil {
		fmt.Fprintf(parent, "%scannot start the command in the sandbox: %v; if it needs files elsewhere, share them with --read", notRun, err)
		return 1
	}
	fmt.Fprint(parent, started)
	parent.Close()
	go func() {
		for sig := range signals {
			_ = syscall.Kill(-cmd.Process.Pid, sig.(syscall.Signal)) // it may just have ended
		}
	}()
	for {
		var ws syscall.WaitStatus
		if pid, _ := syscall.Wait4(-1, &ws, 0, nil); pid == cmd.Process.Pid {
			return exitStatus(ws)
		}
	}
}

func enter(l *launch) error {
	if err := buildRoot(l.Plan, l.Terminal); err != nil {
		return err
	}
	if l.Plan.NoNetwork {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("loopback: %w", err)
		}
	}
	// The caller's shell may have left descriptors open.
	if err := unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC); err != nil {
		return fmt.Errorf("close_range: %w", err)
	}
	if err := dropPrivileges(); err != nil {
		return fmt.Errorf("dropping privileges: %w", err)
	}
	if canScope() {
		if err := scope(); err != nil {
			return fmt.Errorf("landlock: %w", err)
		}
	}
	return nil
}

// raiseLoopback lets a command with no network still talk to itself.
func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	req, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	req.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, req)
}

// dropPrivileges leaves no way to undo a mount, even for root.
func dropPrivileges() error {
	for c := uintptr(0); ; c++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, c, 0, 0, 0); err == unix.EINVAL {
			break // past the last capability
		} else if err != nil {
			return err
		}
	}
	var none [2]unix.CapUserData
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
		return err
	}
	// This process's other threads keep theirs, so nothing may trace it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}

// scope closes off abstract Unix sockets, which belong to the network
// namespace and so are not hidden by mounts.
func scope() error {
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(fd))
	if _, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
