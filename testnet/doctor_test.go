package testnet

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kith/node"
	"kith/node/store"
)

// problems returns what doctor finds, by the check's name.
func (n *Node) problems(flags ...string) map[string]node.Check {
	n.T.Helper()
	r := n.Run(append([]string{"doctor", "--json"}, flags...)...)
	var d struct{ Checks []node.Check }
	if err := json.Unmarshal([]byte(r.Stdout), &d); err != nil {
		n.T.Fatalf("%+v", r)
	}
	found := map[string]node.Check{}
	for _, c := range d.Checks {
		if !c.OK {
			found[c.Name] = c
		}
	}
	if (r.Status == 0) != (len(found) == 0) {
		n.T.Errorf("%+v", r)
	}
	return found
}

// damage stops the daemon, and spoils the last value but skip whose key matches part.
func (n *Node) damage(part string, skip int, spoil func([]byte) []byte) {
	n.T.Helper()
	n.Must("down")
	st, err := store.Open(filepath.Join(n.Home, "store"), nil)
	if err != nil {
		n.T.Fatal(err)
	}
	var keys []string
	err = st.Scan("", func(key, _ []byte) error {
		if regexp.MustCompile(part).Match(key) {
			keys = append(keys, string(key))
		}
		return nil
	})
	key := keys[len(keys)-1-skip]
	value, readErr := st.Get(key)
	if err := errors.Join(err, readErr, st.Put(key, spoil(value)), st.Close()); err != nil {
		n.T.Fatal(err)
	}
}

func flip(value []byte) []byte { value[len(value)-1] ^= 1; return value }
func drop([]byte) []byte       { return nil }

func TestDoctorRebuildsWhatIsDerived(t *testing.T) {
	n := New(t, "Alice")
	gone := n.Share("personal", "the old port is 8080")
	n.Must("retract", gone, "--reason", "moved")
	n.Share("personal", "the new port is 9090")
	for part, spoil := range map[string]func([]byte) []byte{"/record/": drop, "/row/": func([]byte) []byte { return []byte{1} }} {
		if found := n.problems(); len(found) > 0 {
			t.Fatal(found)
		}
		n.damage(part, 0, spoil)
		if found := n.problems(); !strings.Contains(found["store"].Fix+found["daemon"].Fix, "--repair") {
			t.Errorf("%s: %v", part, found)
		}
		if found, got := n.problems("--repair"), n.Recall("port"); len(found) > 0 || len(got) != 1 || got[0].Text != "the new port is 9090" {
			t.Errorf("%s: %v, and recall gives %+v", part, found, got)
		}
	}
}

func sharedPack(t *testing.T) (alice, bob *Node, id string) {
	alice, bob = New(t, "Alice"), New(t, "Bob")
	id = JSON[node.Pack](alice, "pack", "create", "team").ID
	alice.Invite("team", bob)
	return alice, bob, id
}

func TestDoctorFetchesADamagedEntryAndTextAgain(t *testing.T) {
	alice, bob, pack := sharedPack(t)
	for i := range 3 {
		alice.Share("team", fmt.Sprint("deploy step ", i))
	}
	Agree("team", alice, bob)
	bob.Must("admit", "--all")
	alice.Must("down")
	aliceLog := "/ledger/" + pack + ".*/log/0/"
	bob.damage("/body/", 0, flip)
	bob.damage(aliceLog, 1, flip)
	bob.damage(aliceLog, 2, drop)
	bob.Refuses(1, "kith doctor --repair", "verify")
	if found := bob.problems("--repair"); !strings.Contains(found["store"].Detail, "not come back yet: 2") {
		t.Fatal(found)
	}
	alice.Status()
	Until(t, "Bob's store is whole", func() bool { return len(bob.problems()) == 0 && bob.Digest("team") != "" })
	Agree("team", alice, bob)
	if got := bob.Recall("deploy step"); len(got) != 3 {
		t.Errorf("%+v", got)
	}
}

func TestDoctorGetsPastABlockThatFailsItsChecksum(t *testing.T) {
	alice, bob, _ := sharedPack(t)
	var texts []string
	for range 12 {
		var words []string
		for range 400 { // so that they do not compress, and can be found in the table
			words = append(words, strings.ToLower(rand.Text()[:7]))
		}
		texts = append(texts, "runbook "+strings.Join(words, " "))
		alice.Share("team", texts[len(texts)-1])
	}
	Agree("team", alice, bob)
	bob.Must("admit", "--all")
	bob.Must("down")
	tables, _ := filepath.Glob(filepath.Join(bob.Home, "store", "*.sst"))
	spoilt := slices.ContainsFunc(tables, func(path string) bool {
		table, _ := os.ReadFile(path)
		at := bytes.Index(table, []byte(texts[5][1000:1016]))
		if at >= 0 {
			table[at] ^= 1
		}
		return at >= 0 && os.WriteFile(path, table, 0o600) == nil
	})
	if found := bob.problems(); !spoilt || !strings.Contains(found["store"].Fix, "--repair") {
		t.Fatal(spoilt, found)
	}
	if found := bob.problems("--repair"); !strings.Contains(found["store"].Fix, "store.damaged") {
		t.Fatal(found)
	}
	Agree("team", alice, bob)
	Until(t, "Bob recalls every text", func() bool { return len(bob.Recall("runbook", "--all-ranks", "--limit", "20")) == len(texts) })
	bob.Must("verify")
}

func TestARepairThatWouldLoseMembershipChangesNothing(t *testing.T) {
	alice, _, pack := sharedPack(t)
	alice.Must("member", "remove", "Bob", "--pack", "team")
	alice.damage("/change/"+pack, 0, drop)
	alice.Refuses(1, "membership is lost", "doctor", "--repair")
	if left, _ := filepath.Glob(filepath.Join(alice.Home, "store.*")); len(left) > 0 {
		t.Error(left)
	}
}

func TestDoctorNamesAnOpenHomeAndAStaleClient(t *testing.T) {
	n := New(t, "Alice")
	n.Write(".cursor/mcp.json", `{"mcpServers":{"kith":{"command":"/gone/kith","args":["mcp","--agent","cursor"]}}}`)
	n.Env = []string{"KITH_MODEL=" + n.Dir}
	if err := os.Chmod(filepath.Join(n.Home, "keys"), 0o755); err != nil {
		t.Fatal(err)
	}
	Until(t, "the model has failed", func() bool { return n.Status().Model.Problem != "" })
	if found := n.problems(); len(found) != 3 || !strings.Contains(found["clients"].Fix, "kith connect cursor") || found["home"].Fix == "" || found["model"].Fix == "" {
		t.Error(found)
	}
}
