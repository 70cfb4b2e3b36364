package testnet

import (
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"kith/node"
	"kith/node/embed"
)

var haystack = flag.Int("haystack", 200, "how many other items surround the one that a paraphrase must find")

// goSentences draws n sentences from the comments of Go's standard library: real technical
// prose, which has its own share of mail, errors and rejections.
func goSentences(t *testing.T, n int) []string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	src := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	sentence, seen := regexp.MustCompile(`^// ([A-Z][\w ,'-]{40,}\.)\n`), map[string]bool{}
	err = fs.WalkDir(src, ".", func(path string, d fs.DirEntry, err error) error {
		if path == "cmd" {
			return fs.SkipDir
		}
		if err != nil || d.IsDir() || !strings.HasSuffix(path, ".go") {
			return err
		}
		data, err := fs.ReadFile(src, path)
		for line := range strings.Lines(string(data)) {
			if m := sentence.FindStringSubmatch(strings.TrimLeft(line, "\t")); m != nil {
				seen[m[1]] = true
			}
		}
		return err
	})
	if err != nil || len(seen) < n {
		t.Fatalf("found %d of %d sentences: %v", len(seen), n, err)
	}
	all := slices.Sorted(maps.Keys(seen))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:n]
}

func TestTheDefaultModelFindsAParaphrase(t *testing.T) {
	t.Parallel()
	card, _ := embed.Spec{Model: embed.DefaultModel}.Card()
	dir, _ := card.Folder()
	if _, err := os.Stat(filepath.Join(dir, "model.safetensors")); err != nil {
		t.Skip("SKIPPED: this test needs the default model: go test ./node/embed -download")
	}
	var lines strings.Builder
	for _, text := range slices.Insert(goSentences(t, *haystack), *haystack/2, signupNote) {
		if err := json.NewEncoder(&lines).Encode(map[string]string{"text": text}); err != nil {
			t.Fatal(err)
		}
	}
	n := New(t, "Alice")
	restartWith(n, dir)
	n.Must("import", n.Write("items.jsonl", lines.String()))
	untilEmbedded(n)

	found := n.Agent("claude").Recall(signupQuestion)
	for i, it := range found {
		t.Log(i+1, it.Text)
	}
	if !slices.ContainsFunc(found, func(it node.Item) bool { return it.Text == signupNote }) {
		t.Errorf("%q does not find %q", signupQuestion, signupNote)
	}
}
