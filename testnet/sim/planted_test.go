package sim

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var planted = flag.Bool("planted", false, "plant bugs in a copy of the code, and check that the simulation catches each")

func TestPlantedBugsAreCaught(t *testing.T) {
	if !*planted {
		t.Skip("SKIPPED: this test compiles kith several times; run it with -planted")
	}
	for name, bug := range map[string]struct{ file, right, wrong string }{
		"a grant undoes a removal that it never saw": {"trust/fold.go", "g.follows(removal) && ", ""},
		"old entries are not judged again after a revocation": {
			"trust/roster.go", "slices.EqualFunc(r.revocations[p], o.revocations[p], func(a, b revocation) bool { return a.entry == b.entry }) &&", ""},
		"naming an id draws its text out":      {"ontology/record.go", "e.Log == log && e.By == author &&", "e.Log == log &&"},
		"a rule's admission outlasts a fork":   {"ontology/standing.go", "!inPerson && !p.Forked", "!inPerson"},
		"a write is acknowledged with no sync": {"node/store/store.go", "s.synced.Load() >= need", "s.synced.Load() <= need"},
	} {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs(filepath.Join("..", "..", bug.file))
			source, readErr := os.ReadFile(path)
			if err != nil || readErr != nil || strings.Count(string(source), bug.right) != 1 {
				t.Fatalf("%s no longer holds %q once: %v %v", bug.file, bug.right, err, readErr)
			}
			changed, overlay := filepath.Join(t.TempDir(), "bug.go"), filepath.Join(t.TempDir(), "overlay.json")
			replace, _ := json.Marshal(map[string]any{"Replace": map[string]string{path: changed}})
			for file, content := range map[string]string{changed: strings.Replace(string(source), bug.right, bug.wrong, 1), overlay: string(replace)} {
				if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			out, _ := exec.Command("go", "test", "-vet=off", "-overlay", overlay, "-run", "TestHistories", ".", "-histories", "2000").CombinedOutput()
			caught := regexp.MustCompile(`seed \d+: .*`).Find(out)
			if t.Logf("%.200s", caught); !strings.Contains(string(caught), "promise") {
				t.Errorf("not caught:\n%s", out)
			}
		})
	}
}
