package testnet

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"kith/node"
)

// startRelay runs a `kith relay --json` command until the test ends, and returns its link.
func startRelay(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = os.Stderr; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	var up struct{ Link string }
	if err := json.NewDecoder(out).Decode(&up); err != nil {
		t.Fatal("the relay did not start:", err)
	}
	return up.Link
}

func TestKnowledgeFlowsBothWaysThroughTheMailboxAlone(t *testing.T) {
	t.Parallel()
	link := startRelay(t, Empty(t).Command("relay", "--json", "--port", "0"))
	alice, bob := owner(t), New(t, "Bob")
	alice.Shell().Refuses(1, "only a person", "pack", "relay", "team", link)
	alice.Refuses(1, "cut short", "pack", "relay", "team", link[:len(link)-5])
	alice.Must("pack", "relay", "team", link)
	alice.Invite("team", bob)
	bob.Refuses(1, "only the owner", "pack", "relay", "team", "--none")
	bob.Must("down")

	arrives := func(n *Node, id string) {
		t.Helper()
		Until(t, "the mail reaches "+n.Name, func() bool {
			return slices.ContainsFunc(n.Inbox(), func(it node.Item) bool { return it.ID == id })
		})
	}
	fromAlice := alice.Share("team", "Signup emails fail: SES is still in sandbox mode")
	alice.Must("down")
	arrives(bob, fromAlice)
	fromBob := bob.Share("team", "Production access for SES was requested on Monday")
	bob.Must("down")
	arrives(alice, fromBob)
}
