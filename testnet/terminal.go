package testnet

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// A Terminal is a command that a person runs by hand, with no token.
type Terminal struct {
	t      testing.TB
	cmd    *exec.Cmd
	pty    *os.File
	unread string
}

// Terminal starts a command on a pseudo-terminal.
func (n *Node) Terminal(args ...string) *Terminal {
	n.T.Helper()
	cmd := n.Shell().Command(args...)
	file, err := pty.Start(cmd)
	if err != nil {
		n.T.Fatal(err)
	}
	n.T.Cleanup(func() { file.Close() })
	return &Terminal{t: n.T, cmd: cmd, pty: file}
}

// Answer reads the screen up to the next place where it shows want, and then types.
func (term *Terminal) Answer(want, typed string) {
	term.t.Helper()
	buf := make([]byte, 4096)
	for !strings.Contains(term.unread, want) {
		n, err := term.pty.Read(buf)
		if term.unread += string(buf[:n]); err != nil {
			term.t.Fatalf("the screen never showed %q, only:\n%s", want, term.unread)
		}
	}
	_, term.unread, _ = strings.Cut(term.unread, want)
	if _, err := term.pty.WriteString(typed); err != nil && typed != "" {
		term.t.Fatal(err)
	}
}

// Wait returns the command's exit status.
func (term *Terminal) Wait() int {
	_ = term.cmd.Wait() // the status says how it ended
	return term.cmd.ProcessState.ExitCode()
}
