//go:build linux || darwin

package confine

import (
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal stands between a command and the person's terminal. A process
// that held the real one could type into the person's shell, or go on reading
// it. So it gets a pseudo-terminal of its own, or pipes.
type terminal struct {
	files   [3]*os.File // what the command gets
	name    string      // the pseudo-terminal's path, if there is one
	ours    []*os.File  // those of files that were made here
	output  sync.WaitGroup
	restore []func()
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func attach(c Command) (_ *terminal, err error) {
	t := &terminal{files: [3]*os.File{c.Stdin, c.Stdout, c.Stderr}}
	defer func() {
		if err != nil {
			t.detach()
		}
	}()
	if isTerminal(c.Stdin) && isTerminal(c.Stdout) {
		return t, t.interactive(c)
	}
	for i, actual := range t.files {
		if !isTerminal(actual) {
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			t.files[i] = r
			t.relayInput(actual, w, func() { w.Close() })
		} else {
			t.files[i] = w
			t.relayOutput(r, actual)
		}
		t.ours = append(t.ours, t.files[i])
	}
	return t, nil
}

func (t *terminal) interactive(c Command) error {
	master, slave, err := pty.Open()
	if err != nil {
		return err
	}
	t.name, t.ours = slave.Name(), []*os.File{slave}
	for i, actual := range t.files {
		if isTerminal(actual) {
			t.files[i] = slave
		}
	}
	_ = pty.InheritSize(c.Stdin, master) // a terminal without a size still works
	t.relayOutput(master, c.Stdout)
	saved, err := term.MakeRaw(int(c.Stdin.Fd()))
	if err != nil {
		return err
	}
	t.relayInput(c.Stdin, master, func() {})
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	go func() {
		for range resized {
			_ = pty.InheritSize(c.Stdin, master)
		}
	}()
	t.restore = append(t.restore, func() {
		signal.Stop(resized)
		close(resized)
		_ = term.Restore(int(c.Stdin.Fd()), saved) // fails only once the terminal is gone
	})
	return nil
}

func (t *terminal) relayOutput(from, to *os.File) {
	t.output.Go(func() {
		_, _ = io.Copy(to, from) // a pseudo-terminal ends with an error
		from.Close()
	})
}

// relayInput copies the person's typing until detach, and no key after it.
func (t *terminal) relayInput(from, to *os.File, atEnd func()) {
	fd, stop := int(from.Fd()), make(chan struct{})
	go func() {
		defer atEnd()
		buf := make([]byte, 4096)
		for {
			var ready unix.FdSet // macOS cannot poll a terminal
			ready.Set(fd)
			n, _ := unix.Select(fd+1, &ready, nil, nil, &unix.Timeval{Sec: 1})
			select {
			case <-stop:
				return
			default:
			}
			if n <= 0 {
				continue
			}
			if n, _ = from.Read(buf); n == 0 {
				return
			}
			if _, err := to.Write(buf[:n]); err != nil {
				return
			}
		}
	}()
	t.restore = append(t.restore, func() {
		close(stop)
		// Output can make a terminal answer with text, which the shell would read.
		_ = discardInput(fd)
	})
}

// detach shows the last output and hands the terminal back.
func (t *terminal) detach() {
	for _, f := range t.ours {
		f.Close()
	}
	shown := make(chan struct{})
	go func() { t.output.Wait(); close(shown) }()
	select {
	case <-shown:
	case <-time.After(2 * time.Second): // on macOS a stray child can keep it open
	}
	for _, undo := range t.restore {
		undo()
	}
}
