//go:build unix

package testnet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// install puts a copy of kith at path as a package manager would, as a build of some age.
func install(t *testing.T, path string, age time.Duration) {
	program, err := os.ReadFile(Program(t))
	when := time.Now().Add(-age)
	if err := errors.Join(err, os.WriteFile(path+".new", program, 0o700), os.Chtimes(path+".new", when, when), os.Rename(path+".new", path)); err != nil {
		t.Fatal(err)
	}
	if said := Empty(t).Must("version"); !strings.Contains(said, "devel") && !strings.Contains(said, "dirty") {
		t.Skip("SKIPPED: copies of a released build are all of one age:", said)
	}
}

func TestANewerProgramReplacesTheDaemonAndOlderOnesGoOn(t *testing.T) {
	older := New(t, "Alice")
	newer := *older
	older.Program, newer.Program = filepath.Join(older.Dir, "older"), filepath.Join(older.Dir, "newer")
	install(t, older.Program, time.Hour)
	install(t, newer.Program, 0)
	agent := older.Agent("coder")
	remember := func() {
		t.Helper()
		if _, err := agent.Try("remember", Args{"text": "a fact"}, nil); err != nil {
			t.Error(err)
		}
	}
	remember()
	before, after := older.Status().PID, newer.Status().PID
	remember()
	if before == after || older.Status().PID != after || newer.Status().PID != after {
		t.Errorf("the daemon was %d, then %d, and is %d", before, after, older.Status().PID)
	}
}

func TestADaemonThatWasUpgradedInPlaceKeepsItsProcess(t *testing.T) {
	n := New(t, "Alice")
	n.Program = filepath.Join(n.Dir, "program")
	install(t, n.Program, time.Hour)
	up := n.Command("up", "--service")
	said := filepath.Join(n.Dir, "said")
	out, err := os.Create(said)
	if up.Stdout = out; errors.Join(err, up.Start(), out.Close()) != nil {
		t.Fatal("cannot start the daemon:", err)
	}
	starts := func() int {
		text, _ := os.ReadFile(said)
		return strings.Count(string(text), fmt.Sprint("process ", up.Process.Pid))
	}
	Until(t, "the daemon is up", func() bool { return starts() == 1 })
	install(t, n.Program, 0)
	if n.Status().PID != up.Process.Pid || starts() != 2 {
		t.Errorf("process %d started %d times, and %d answers", up.Process.Pid, starts(), n.Status().PID)
	}
	n.Must("down")
	if err := up.Wait(); err != nil {
		t.Error(err)
	}
}

func TestAnOpenedLinkAsksBeforeItJoins(t *testing.T) {
	alice, bob := New(t, "Alice"), New(t, "Bob")
	alice.Must("pack", "create", "team")
	link := JSON[struct{ Link string }](alice, "invite", "--pack", "team").Link
	for _, answer := range []string{"n\n", "y\n"} {
		window := bob.Terminal("open", "--", link)
		window.Answer("Join?", answer)
		window.Answer("Press Enter", "\n")
		if status, joined := window.Wait(), bob.Digest("team") != ""; joined != (answer == "y\n") || joined != (status == 0) {
			t.Errorf("after %q: status %d, joined %v", answer, status, joined)
		}
	}
}

func TestAServiceMakesNoHomeAndALinkNeedsAPerson(t *testing.T) {
	Empty(t).Refuses(1, "kith init", "up", "--service")
	New(t, "Alice").Refuses(1, "only a person", "open", "--", "kith://join/abc")
}
