package testnet

import (
	"path/filepath"
	"strings"
	"testing"

	"kith/node"
)

func TestAnAgentsWorkspaceSurvivesACrashAndIsBackedUp(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	Call[node.SQLAnswer](n.Agent("coder"), "more", Args{"tool": "sql", "arguments": Args{
		"sql": "CREATE TABLE runs(name, ms); INSERT INTO runs VALUES (?, ?)", "args": []any{"login", 12},
	}})
	n.Kill()
	archive, restored := filepath.Join(t.TempDir(), "backup"), Empty(t)
	n.Env = append(n.Env, "KITH_PASSPHRASE=correct horse battery staple")
	restored.Env = n.Env
	n.Must("backup", archive)
	restored.Must("restore", archive)
	answer := Call[node.SQLAnswer](restored.Agent("coder"), "more", Args{"tool": "sql", "arguments": Args{"sql": "SELECT ms FROM runs"}})
	if len(answer.Rows) != 1 || answer.Rows[0][0] != 12.0 {
		t.Errorf("the restored workspace gives %+v", answer)
	}
	if out := n.Must("sql", "--owner", "coder", "SELECT * FROM runs WHERE name = ?", "login"); !strings.Contains(out, "login │ 12") {
		t.Errorf("the person sees:\n%s", out)
	}
	n.Shell().Refuses(1, "only a person", "sql", "--owner", "coder")
}
