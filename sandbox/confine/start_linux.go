package confine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

var (
	systemFolders = []string{
		"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/etc/resolv.conf",
		"/opt", "/sys", "/nix", "/gnu", "/snap", "/var/lib/ca-certificates",
	}
	scratchFolders = []string{"/tmp", "/var/tmp"}
)

// launch is what the sandbox's first process needs to know.
type launch struct {
	Plan      *plan
	Program   string
	Args, Env []string
	Terminal  string
}

// start runs this program again in new namespaces, where it builds the
// sandbox and starts the command. See init_linux.go.
func start(pl *plan, program string, args, env []string, tty *terminal) (*sandbox, error) {
	flags := uintptr(unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC)
	if pl.NoNetwork {
		flags |= unix.CLONE_NEWNET
	} else if name := desktopSocket(boundSockets()); name != "" && !canScope() {
		return nil, fmt.Errorf("%w: before Linux 6.12, a command with the network can also reach your desktop (%s) and type as you; use --no-network, or a newer kernel with Landlock", ErrUnavailable, name)
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "setup"), os.NewFile(uintptr(pair[1]), "setup")
	defer ours.Close()
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{initName}, Env: []string{"GOMAXPROCS=1"},
		Stdin: tty.files[0], Stdout: tty.files[1], Stderr: tty.files[2], ExtraFiles: []*os.File{theirs},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags:  flags,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
			AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP},
			Setsid:      true,
			Pdeathsig:   syscall.SIGKILL,
		},
	}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return nil, unavailable(err)
	}
	// Gob, unlike JSON, keeps bytes that are not UTF-8, as arguments and paths may hold.
	err = gob.NewEncoder(ours).Encode(launch{pl, program, args, append(env, "TMPDIR=/tmp"), tty.name})
	answer, _ := io.ReadAll(ours)
	if err == nil && string(answer) == started {
		return &sandbox{cmd, func() {}}, nil
	}
	_ = cmd.Wait() // the answer says more than its status
	if cause, ok := strings.CutPrefix(string(answer), notRun); ok {
		return nil, errors.New(cause)
	}
	return nil, unavailable(errors.Join(errors.New(string(answer)), err))
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w; kith needs Linux 5.12 or later and leave to make user namespaces (docs/agents.md says how to give it)", ErrUnavailable, cause)
}

// boundSockets lists the Unix sockets that have a name. "@" starts an abstract one.
func boundSockets() []string {
	table, _ := os.ReadFile("/proc/net/unix") // without /proc the sandbox does not start either
	var names []string
	for line := range strings.Lines(string(table)) {
		if i := strings.IndexAny(line, "/@"); i >= 0 {
			names = append(names, strings.TrimSuffix(line[i:], "\n"))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// foreignSockets lists the sockets to hide: a read-only mount does not stop connect.
func foreignSockets() []string {
	return slices.DeleteFunc(boundSockets(), func(name string) bool { return name[0] == '@' })
}

// desktopSocket picks an abstract socket that gives control of the user's session.
func desktopSocket(names []string) string {
	for _, name := range names {
		if strings.HasPrefix(name, "@/tmp/.X11-unix/") || strings.HasPrefix(name, "@/tmp/dbus-") {
			return name
		}
	}
	return ""
}

// canScope reports whether Landlock can close off abstract sockets.
func canScope() bool {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return errno == 0 && abi >= 6
}

func discardInput(fd int) error { return unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH) }
