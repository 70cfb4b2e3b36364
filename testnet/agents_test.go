package testnet

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kith/node"
)

func TestGrantsNarrowAndFlagsNeverWiden(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	for _, pack := range []string{"docs", "vault"} {
		n.Must("pack", "create", pack)
		n.Share(pack, "the walrus lives in "+pack)
	}
	bot, other := n.Agent("Bot"), n.Agent("other")
	sees := func(a *Agent, want ...string) {
		t.Helper()
		var got []string
		for _, it := range Call[node.Recalled](a, "recall", Args{"query": "walrus", "all_ranks": true}).Results {
			got = append(got, it.Pack)
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("recalls from %v, want %v", got, want)
		}
	}
	sees(bot, "docs", "vault")

	n.Must("agent", "grant", "bot", "--pack", "docs", "--read-only")
	sees(bot, "docs")
	for _, pack := range []string{"", "docs", "vault", "personal"} {
		if _, err := bot.Try("remember", Args{"text": "a note", "pack": pack}, nil); err == nil {
			t.Errorf("it wrote to %q", pack)
		}
	}
	n.Refuses(1, "no pack matches", "mcp", "--agent", "bot", "--pack", "vault")
	n.Shell().Refuses(1, "only a person", "agent", "grant", "shell", "--all")

	n.Must("agent", "close", "vault")
	sees(other, "docs")
	n.Must("agent", "grant", "bot", "--pack", "vault")
	sees(bot, "docs", "vault")
	sees(other, "docs")
	if it := Call[node.Item](bot, "remember", Args{"text": "a note"}); it.Pack != "vault" {
		t.Errorf("it wrote to %s, not to its one writable pack", it.Pack)
	}
	n.Must("agent", "open", "vault")
	n.Must("agent", "revoke", "other", "--pack", "docs")
	sees(other, "vault")
}

func TestAuditShowsWhoWasServedAndHoldsNoQuery(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	id, unseen := n.Share("personal", "the walrus is on call"), n.Share("personal", "lunch at noon")
	recalled := Call[node.Recalled](n.Agent("claude"), "recall", Args{"query": "walrus xylophone"})
	n.Shell().Why(id)
	n.Recall("lunch")
	n.Kill()

	served := JSON[node.Audited](n, "audit", id[:8]).Served
	if len(served) != 2 || served[0].Agent != "shell" || served[0].Call != "why" || served[1].Agent != "claude" || served[1].RecallID != recalled.RecallID {
		t.Errorf("got %+v", served)
	}
	if served := JSON[node.Audited](n, "audit", unseen).Served; len(served) != 0 {
		t.Errorf("only the person saw it, but got %+v", served)
	}
	n.Shell().Refuses(1, "only a person", "audit")
	holdsNone(t, filepath.Join(n.Home, "audit"), "xylophone", "walrus")
}

func holdsNone(t *testing.T, dir string, texts ...string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			data, _ := os.ReadFile(path) // the daemon may have removed it
			if slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(string(data), s) }) {
				t.Errorf("%s holds one of %q", path, texts)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSecretsStayOutAndPersonalDataIsFlagged(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	n.Must("pack", "create", "team")
	secret := "ghp_" + (rand.Text() + rand.Text())[:36]
	var it node.Item
	told, err := n.Agent("claude").Try("remember", Args{"text": "CI uses " + secret + ", see /home/dana/ci", "why": "and " + n.Token, "pack": "team"}, &it)
	if err != nil || !strings.Contains(told, "github-pat, kith-token") || it.Text != "CI uses [redacted: github-pat], see /home/dana/ci" {
		t.Errorf("told %q of %+v: %v", told, it, err)
	}
	out := JSON[node.Promoted](n, "promote", it.ID, "--excerpt", "token "+secret).Items[0]
	if len(out.Findings) != 1 || out.Text[out.Findings[0].Start:out.Findings[0].End] != "/home/dana" || len(out.Redacted) != 1 {
		t.Errorf("got %+v", out)
	}
	n.Must("import", n.Write("notes.md", "Deploy with "+secret+"."))
	n.Must("retract", out.ID, "--reason", "it leaked "+secret)
	holdsNone(t, n.Home, secret[4:], n.Token)
}
