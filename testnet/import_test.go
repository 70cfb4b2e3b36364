package testnet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"kith/node"
)

func (n *Node) imports(added, unchanged, removed int, args ...string) {
	n.T.Helper()
	got := JSON[node.Imported](n, append([]string{"import"}, args...)...)
	if got.Added != added || got.Unchanged != unchanged || got.Removed != removed {
		n.T.Fatalf("import %v: got %+v, want %d added, %d unchanged, %d removed", args, got, added, unchanged, removed)
	}
}

// only returns the one item that a query finds.
func (n *Node) only(query string) node.Item {
	n.T.Helper()
	found := n.Recall(query)
	if len(found) != 1 {
		n.T.Fatalf("%q finds %+v", query, found)
	}
	return found[0]
}

func (n *Node) findsNothing(query string) {
	n.T.Helper()
	if found := n.Recall(query); len(found) > 0 {
		n.T.Errorf("%q finds %+v", query, found)
	}
}

func TestAnEditedFileReplacesItsPassagesAndWhyLeadsToTheLine(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	const first = "# Cache\nValkey holds sessions.\n\n# Queue\nJobs wait in beanstalk.\n"
	path, _ := filepath.EvalSymlinks(n.Write("notes/infra.md", first))
	n.imports(2, 0, 0, "notes")
	n.imports(0, 2, 0, "notes", path)
	valkey := n.only("valkey")

	edited := "# Mail\nPostmark sends receipts.\n\n" + strings.Replace(first, "beanstalk", "rabbitmq", 1)
	n.Write("notes/infra.md", edited)
	n.imports(2, 1, 1, "notes")
	n.findsNothing("beanstalk")
	story := n.Why(n.only("valkey").ID)
	if it := story.Item; it.ID != valkey.ID || it.Tier != "information" || it.Source != path || it.Place != "line 5" {
		t.Errorf("the passage that moved down is now %+v", it)
	}
	if file := story.Evidence[0].Item; file.Tier != "data" || file.Text != path || n.Must("original", file.ID) != edited {
		t.Errorf("its evidence is %+v", file)
	}
	n.Shell().Refuses(1, "only a person", "original", story.Evidence[0].ID)
	if text, _ := n.Agent("coder").Try("recall", Args{"query": "valkey"}, nil); !strings.Contains(text, "infra.md, line 5") {
		t.Errorf("an agent reads %q", text)
	}

	n.Write("notes/infra.md", first)
	n.imports(1, 1, 2, "notes")
	n.only("beanstalk")

	n.Write("notes/copy/infra.md", first)
	n.imports(0, 4, 0, "notes")
	os.Remove(path)
	n.imports(0, 2, 0, "notes")
	if it := n.only("valkey"); !strings.Contains(it.Source, "copy") {
		t.Errorf("the passage is still placed in %s", it.Source)
	}
	os.RemoveAll(filepath.Join(n.Dir, "notes", "copy"))
	n.imports(0, 0, 2, "notes")
	n.findsNothing("valkey")
}

func TestWhatThePersonRetractedOrPromotedOutlivesTheFile(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	n.Write("a.jsonl", `{"text": "Walrus is wrong"}`+"\n"+`{"text": "Heron is right"}`)
	n.imports(2, 0, 0, "a.jsonl", "--tier", "claim")
	n.Must("retract", n.only("walrus").ID, "--reason", "wrong")
	n.Must("promote", n.only("heron").ID)
	n.Write("a.jsonl", `{"text": "Something else"}`)
	n.imports(1, 0, 0, "a.jsonl", "--tier", "claim")
	n.Write("a.jsonl", `{"text": "Something else"}`+"\n"+`{"text": "Walrus is wrong"}`)
	n.imports(0, 2, 0, "a.jsonl", "--tier", "claim")
	n.findsNothing("walrus")
	n.only("heron")
}

// session writes turns as Claude Code does, the person's first.
func session(id string, turns ...string) string {
	var lines strings.Builder
	for i, text := range turns {
		role := []string{"user", "assistant"}[i%2]
		line, _ := json.Marshal(Args{"type": role, "sessionId": id, "uuid": fmt.Sprint(id, i), "message": Args{"role": role, "content": text}})
		lines.WriteString(string(line) + "\n")
	}
	return lines.String()
}

func TestATranscriptThatGrewAddsOnlyWhatIsNewAndOutlivesItsFile(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	turns := []string{"Why is the otter build slow?", "The cache is cold.", "ok", "ok", "ok", "Anything else?"}
	n.Write("chats/s.jsonl", session("s", turns[:2]...))
	n.imports(2, 0, 0, "chats")
	path := n.Write("chats/s.jsonl", session("s", turns...))
	n.imports(4, 2, 0, "chats")
	n.imports(0, 6, 0, n.Write("elsewhere/s.jsonl", session("s", turns...)))
	os.Remove(path)
	n.imports(0, 0, 0, "chats")

	same := `{"text": "yes", "thread": "t"}` + "\n"
	n.imports(3, 0, 0, n.Write("same.jsonl", strings.Repeat(same, 3)))
}

func TestAChatExportComesInAsItsShownBranch(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	n.imports(2, 0, 0, filepath.Join(Root(t), "node", "capture", "testdata", "chatgpt.json"))
	n.findsNothing("Rome abandoned")
	var got []string
	for _, it := range n.Recall("Vienna train") {
		got = append(got, it.Place+" "+it.Speaker)
	}
	if slices.Sort(got); !slices.Equal(got, []string{`message 1 of "Trip" user`, `message 2 of "Trip" assistant`}) {
		t.Errorf("got %q", got)
	}
}

func TestOneBadFileIsNamedAndTheOthersComeIn(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	n.Write("in/bad.jsonl", `{"text": "Puffin comes first"}`+"\n{oops\n")
	n.Write("in/good.txt", "Badger is fine")
	n.Write("in/long.jsonl", `{"text": "`+strings.Repeat("x ", 20_000)+`"}`)
	n.Write("in/package.json", `{"name": "not an export"}`)
	n.Write("in/.gitignore", "private.md\n")
	n.Write("in/private.md", "Lynx is private")
	r := n.Run("import", "in", "missing.md", "--json")
	var tally node.Imported
	if err := json.Unmarshal([]byte(r.Stdout), &tally); err != nil || r.Status != 1 || tally.Added != 1 || len(tally.Failed) != 3 {
		t.Fatalf("got %+v", r)
	}
	for _, want := range []string{"bad.jsonl: line 2: this is not valid JSON", "long.jsonl: line 1: the text is 39999 bytes", "missing.md: no such file"} {
		if !strings.Contains(r.Stderr, want) {
			t.Errorf("no %q in %s", want, r.Stderr)
		}
	}
	n.only("badger")
	n.findsNothing("puffin lynx")
	n.Refuses(1, "not a format that kith imports", "import", "in/package.json")
	n.Refuses(2, "information or claims", "import", "in", "--tier", "wisdom")
}

func TestAnInterruptedImportResumes(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	const files, each = 12, 1000
	for f := range files {
		var lines strings.Builder
		for i := range each {
			fmt.Fprintf(&lines, `{"text": "marker file%d line%d"}`+"\n", f, i)
		}
		n.Write(fmt.Sprintf("in/%02d.jsonl", f), lines.String())
	}
	cmd := n.Command("import", "in")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	Until(t, "the first batch is in", func() bool { return len(n.Recall("file0")) > 0 })
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	n.Kill()
	if got := JSON[node.Imported](n, "import", "in"); got.Unchanged == 0 || got.Added+got.Unchanged != files*each {
		t.Errorf("got %+v", got)
	}
	n.imports(0, files*each, 0, "in")
}

func TestWatchKeepsAFolderCurrent(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	old := n.Write("vault/a.md", "Marmot is old news")
	cmd := n.Command("import", "vault", "--watch")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); !strings.Contains(line, "1 passage added") {
		t.Errorf("it said %q", line)
	}
	n.Write("vault/new/b.md", "Ibex is new")
	os.Remove(old)
	Until(t, "the change is in", func() bool { return len(n.Recall("ibex")) == 1 && len(n.Recall("marmot")) == 0 })
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}

func TestCredentialsReachNeitherPassagesNorTheKeptOriginal(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	line := strings.Repeat("MIIJKAIBAAKCAgEAq7zX", 3)
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat(line+"\n", 50) + "-----END RSA " + "PRIVATE KEY-----"
	n.Must("import", n.Write("server.md", "The gecko key:\n"+key+"\n\n# After\nThe last line\n"))
	n.findsNothing(line)
	if it := n.only("last line"); it.Place != "line 56" || strings.Contains(n.Must("original", it.Evidence[0]), line) {
		t.Errorf("the key was kept, or the lines moved: %+v", it)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("The tapir key:\n" + key)
	n.Must("import", n.Write("wide.txt", wide))
	n.Refuses(1, "held a credential", "original", n.only("tapir").Evidence[0])
}

func TestAFolderSendsWritesToItsPackAndGrantsNothing(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	n.Must("pack", "create", "shop")
	n.Must("pack", "create", "other")
	inside := *n
	inside.Dir = filepath.Dir(n.Write("shop/src/main.go", ""))
	n.Shell().Refuses(1, "only a person", "pack", "use", "shop", "--folder", "shop")
	n.Must("pack", "use", "shop", "--folder", "shop")
	var packs []string
	for _, agent := range []*Agent{inside.Agent("a"), n.Agent("a"), inside.Agent("a", "--pack", "other")} {
		packs = append(packs, Call[node.Item](agent, "remember", Args{"text": "A fact"}).Pack)
	}
	n.Must("pack", "use", "--clear", "--folder", "shop")
	packs = append(packs, JSON[node.Item](&inside, "remember", "A fact").Pack)
	if want := []string{"shop", "personal", "other", "personal"}; !slices.Equal(packs, want) {
		t.Errorf("writes went to %v, want %v", packs, want)
	}
}

func TestAnArtifactBacksAClaimAndStaysWithItsAgent(t *testing.T) {
	t.Parallel()
	n := New(t, "Ann")
	shell := n.Shell()
	artifact := JSON[node.Item](shell, "artifact", n.Write("run.log", "quokka: 3 tests failed\n"))
	claim := shell.Remember("The suite is red", "--evidence", artifact.ID)
	if cited := n.Why(claim).Evidence[0].Item; cited.Text != "run.log" || shell.Must("original", cited.ID) != "quokka: 3 tests failed\n" {
		t.Errorf("the claim cites %+v", cited)
	}
	n.findsNothing("quokka run.log")
	if _, err := n.Agent("other").Try("why", Args{"id": artifact.ID}, nil); err == nil {
		t.Error("another agent sees the artifact")
	}
	shell.Refuses(2, "over the limit", "artifact", n.Write("big.log", strings.Repeat("x", node.MaxArtifact+1)))
}
