package testnet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kith/node"
)

// The files in testdata/format1 were made by the program, for two made-up
// people. Never make them anew: every later release has to open these.
func TestWhatFormat1StoredOpensWhole(t *testing.T) {
	t.Parallel()
	stored := filepath.Join(Root(t), "testnet", "testdata", "format1")
	exported, err := os.ReadFile(filepath.Join(stored, "export.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	home, restored := Empty(t), Empty(t)
	if err := os.CopyFS(home.Home, os.DirFS(filepath.Join(stored, "home"))); err != nil {
		t.Fatal(err)
	}
	home.Token = "kith_token_J6BQSWDMGKFCVJVRMB4IMFBK75"
	restored.Env = []string{"KITH_PASSPHRASE=format-one"}
	restored.Created = JSON[node.Created](restored, "restore", filepath.Join(stored, "backup.age"), "--token")

	for _, n := range []*Node{home, restored} {
		n.Must("verify")
		got := n.Must("export", "--format", "jsonl")
		for line := range strings.Lines(string(exported)) {
			if !strings.Contains(got, strings.TrimSuffix(line, "}\n")) { // a later release may add fields
				t.Errorf("the export lacks %s", line)
			}
		}
		for command, want := range map[string]string{
			"recall|staging postgres": "Postgres 16",
			"why|2fa91745":            "Bob admitted it",
			"why|e5de1599":            "never on Fridays",
			"inbox":                   "Alerts go to the pager",
			"forgotten":               "private",
			"member|list":             "trusted",
			"brief":                   "Warm the cache",
			"sql|select n from runs":  "42",
		} {
			if out := n.Must(strings.Split(command, "|")...); !strings.Contains(out, want) || strings.Contains(out, "Tabs are best") {
				t.Errorf("kith %s lacks %q, or shows what was rejected:\n%s", command, want, out)
			}
		}
	}
}
