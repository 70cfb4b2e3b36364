// Package confine runs a command under the operating system's sandbox:
// namespaces and Landlock on Linux, Seatbelt on macOS. Elsewhere it refuses.
//
// The command sees the system's programs, its project folder and what the
// policy adds. The rest of the user's files, other processes and the user's
// terminal are out of its reach. The package knows nothing of kith's home or
// socket, except as paths in a Policy.
package confine

import (
	"errors"
	"os"
	"slices"
	"strings"
)

// ErrUnavailable means that this system cannot confine a command, so none ran.
var ErrUnavailable = errors.New("cannot confine a command here")

// A Policy says what a command may reach. Paths that do not exist are left
// out, and where two paths nest, the deeper one decides.
type Policy struct {
	Project   string   // the working folder; writable
	UserHome  string   // appears empty, but for the paths below
	Read      []string // in addition to the system's folders and the tools on PATH
	Write     []string
	Hide      []string // unreachable, even inside the folders above
	Program   string   // can be run, but not changed, moved or replaced
	Socket    string   // the one Unix socket from outside that accepts it
	NoNetwork bool
}

// A Command is what to run, and its surroundings.
type Command struct {
	Args                  []string
	Env                   []string
	Stdin, Stdout, Stderr *os.File
}

// desktop lists variables that lead to services which act for the user.
var desktop = []string{
	"DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
	"SSH_AUTH_SOCK", "TMUX", "TMUX_PANE", "STY", "GPG_TTY",
}

func withoutDesktop(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(kv string) bool {
		name, _, _ := strings.Cut(kv, "=")
		return slices.Contains(desktop, name)
	})
}
