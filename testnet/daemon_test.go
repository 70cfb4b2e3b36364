package testnet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"kith/node"
)

func TestManyAgentsWriteAtOnceAndNothingIsLost(t *testing.T) {
	n := New(t, "Alice")
	var writers sync.WaitGroup
	for a := range 16 {
		agent := n.Agent(fmt.Sprint("agent", a))
		writers.Go(func() {
			for i := range 200 {
				if _, err := agent.Try("remember", Args{"text": fmt.Sprint("fact ", a, " ", i)}, nil); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	texts := map[string]bool{}
	for _, it := range n.Inbox() {
		texts[it.Text] = true
	}
	if len(texts) != 3200 {
		t.Errorf("%d of 3200 writes are there", len(texts))
	}
}

func TestCommandsStartedAtOnceStartOneDaemon(t *testing.T) {
	n := New(t, "Alice")
	var commands sync.WaitGroup
	results := make([]Result, 20)
	for i := range results {
		commands.Go(func() { results[i] = n.Run("status", "--json") })
	}
	commands.Wait()
	pid := fmt.Sprintf(`"pid":%d,`, n.Status().PID)
	for _, r := range results {
		if !strings.Contains(r.Stdout, pid) {
			t.Errorf("want %s, got %+v", pid, r)
		}
	}
	if log, _ := os.ReadFile(filepath.Join(n.Home, "run", "daemon.log")); strings.Count(string(log), "kith") != 1 {
		t.Errorf("more than one daemon spoke:\n%s", log)
	}
}

func TestTheBridgeExitsWhenItsInputCloses(t *testing.T) {
	if r := New(t, "Alice").Run("mcp", "--agent", "coder"); r.Status != 0 || r.Stdout != "" {
		t.Errorf("%+v", r)
	}
}

func TestKillingTheDaemonLosesNoAcknowledgedWrite(t *testing.T) {
	n := New(t, "Alice")
	agent := n.Agent("coder")
	var acknowledged []string
	for range 3 {
		daemon, err := os.FindProcess(n.Status().PID)
		if err != nil {
			t.Fatal(err)
		}
		var written atomic.Int32
		var killer sync.WaitGroup
		killer.Go(func() {
			Until(t, "writes are under way", func() bool { return written.Load() > 20 })
			if err := daemon.Kill(); err != nil {
				t.Error(err)
			}
			written.Store(-100) // the writer goes on past the kill, through the same bridge
		})
		failed := 0
		for written.Add(1) != -1 {
			var it node.Item
			if _, err := agent.Try("remember", Args{"text": "a fact"}, &it); err != nil {
				failed++
			} else {
				acknowledged = append(acknowledged, it.ID)
			}
		}
		if killer.Wait(); failed > 1 {
			t.Errorf("the agent saw %d failed calls", failed)
		}
	}
	held := map[string]bool{}
	for _, it := range n.Inbox() {
		held[it.ID] = true
	}
	for _, id := range acknowledged {
		if !held[id] {
			t.Fatal("lost", id)
		}
	}
	n.Must("verify")
}

func TestAHomeIsMadeOnceAndAtAnyDepth(t *testing.T) {
	n := Empty(t)
	n.Home = filepath.Join(n.Dir, strings.Repeat("deep folder/", 30))
	n.Refuses(1, "kith init", "status")
	n.Must("down")
	if _, err := os.Stat(n.Home); err == nil {
		t.Fatal("a command other than init made the home")
	}
	n.Created = JSON[node.Created](n, "init", "--name", "Alice", "--token")
	n.Refuses(1, "already a kith home", "init", "--name", "Eve")
	if st := n.Status(); st.Person != n.Person || st.Name != "Alice" {
		t.Errorf("%+v", st)
	}
	for _, path := range []string{"keys", "store", "index", "run", "keys/device", "run/sock"} {
		if info, err := os.Stat(filepath.Join(n.Home, path)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v %v", path, info, err)
		}
	}
}

func TestUpTakesOverFromADaemonThatStartedByItself(t *testing.T) {
	n := New(t, "Alice")
	n.Status()
	up := n.Command("up")
	if err := up.Start(); err != nil {
		t.Fatal(err)
	}
	Until(t, "the foreground daemon answers", func() bool {
		return strings.Contains(n.Run("status", "--json").Stdout, fmt.Sprintf(`"pid":%d,`, up.Process.Pid))
	})
	n.Refuses(1, "already running", "up")
	n.Must("down")
	if err := up.Wait(); err != nil {
		t.Error(err)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	n := New(t, "Alice")
	id := n.Remember("a fact")
	n.Refuses(2, "unknown flag", "promote", id, "--yes")
	n.Refuses(2, "wisdom", "promote", id, "--wisdom", "--expires", "30d")
	n.Refuses(2, "reads only one way", "promote", id, "--expires", "01/02/2031")
	n.Refuses(2, "--reason", "retract", id)
	n.Refuses(1, "the packs are: personal", "remember", "x", "--pack", "nope")
	n.Refuses(1, "the text is empty", "remember", " ")
	n.Refuses(1, "the limit is", "remember", strings.Repeat("long ", 10_000))
	n.Refuses(1, "no item matches", "why", "../format")
	n.Must("token", "revoke", JSON[node.Tokens](n, "token", "list").Tokens[0].ID)
	n.Refuses(1, "KITH_TOKEN is not a token", "promote", id)
}

func TestAnItemCannotDriveTheTerminal(t *testing.T) {
	n := New(t, "Alice")
	n.Remember("red \x1b[31m\u202e\rtext\nNothing waits for you.", "--why", "\x1b]0;title\a", "--key", "a\nb")
	out := n.Must("inbox")
	if strings.ContainsAny(out, "\x1b\u202e\r\a") || strings.Contains(out, "\nNothing") || strings.Contains(out, "\nb") {
		t.Errorf("%q", out)
	}
}
