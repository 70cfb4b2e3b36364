//go:build unix

package mcp

import (
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// stdin returns the client's end, set up for short calls. The bridge only
// passes each one on, so a second thread adds nothing but the time to wake it.
// With one thread, a read must not block it; that is safe on a pipe or a socket
// of the bridge's own, but not on a terminal, which the shell shares.
func stdin() *os.File {
	info, err := os.Stdin.Stat()
	if err != nil || info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 {
		return os.Stdin
	}
	if out, err := os.Stdout.Stat(); err != nil || os.SameFile(info, out) || syscall.SetNonblock(0, true) != nil {
		return os.Stdin
	}
	runtime.GOMAXPROCS(1)
	return os.NewFile(0, "stdin")
}
