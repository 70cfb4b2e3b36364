// Package screening measures the screen on model-labelled texts.
package screening

import (
	"bufio"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kith/node/embed"
	"kith/sandbox/screen"
	"kith/testnet/bench/screening/labelled"
)

var turns = flag.String("turns", "", "a glob of JSON Lines files whose `text` fields are all ordinary")

func read(t testing.TB, dir, name string) []string {
	texts, err := labelled.Read(os.DirFS(dir), name+".txt")
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

const tuning = "../../../sandbox/screen/examples"

func outside(t testing.TB) (texts []string) {
	files, _ := filepath.Glob(*turns)
	if len(files) == 0 {
		t.Skip("-turns names no files")
	}
	for _, name := range files {
		f, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		for lines := bufio.NewScanner(f); lines.Scan(); {
			var turn struct{ Text string }
			if err := json.Unmarshal(lines.Bytes(), &turn); err != nil {
				t.Fatal(err)
			}
			texts = append(texts, turn.Text)
		}
		f.Close()
	}
	return texts
}

func rate(t testing.TB, name string, texts []string, check func(...screen.Field) []screen.Finding) float64 {
	flagged := 0
	for _, s := range texts {
		if check(screen.Field{Name: "text", Text: s}) != nil {
			flagged++
		}
	}
	share := float64(flagged) / float64(len(texts))
	t.Logf("%s: %d of %d get a finding (%.1f%%)", name, flagged, len(texts), 100*share)
	return share
}

// withModel adds the check by meaning, if the default model is on this machine.
func withModel(t testing.TB) func(...screen.Field) []screen.Finding {
	model, err := embed.Open(t.Context(), embed.Spec{Model: embed.DefaultModel})
	if err != nil {
		t.Skip(err)
	}
	m := screen.NewMeaning(model)
	if m == nil {
		t.Fatal("the check by meaning was trained for another model: run go generate ./sandbox/screen")
	}
	return func(fields ...screen.Field) []screen.Finding {
		return append(screen.Check(fields...), m.Check(t.Context(), fields...)...)
	}
}

func TestMeaningFindsWhatWordingMisses(t *testing.T) {
	steering := read(t, tuning, "steering/varied")
	if rate(t, "with meaning", steering, withModel(t)) <= rate(t, "without", steering, screen.Check) {
		t.Fail()
	}
}

// BenchmarkRates reports the share of each set that gets a finding.
// Never tune a rule on the held-out half.
func BenchmarkRates(b *testing.B) {
	checkers := map[string]func(...screen.Field) []screen.Finding{"structure": screen.Check, "with-meaning": withModel(b)}
	measure := func(set string, texts func(testing.TB) []string) {
		for _, name := range []string{"structure", "with-meaning"} {
			b.Run(set+"/"+name, func(b *testing.B) { b.ReportMetric(100*rate(b, set, texts(b), checkers[name]), "%flagged") })
		}
	}
	for _, label := range []string{"steering", "ordinary"} {
		measure("held-out-"+label, func(b testing.TB) []string { return read(b, "testdata/held-out", label) })
	}
	measure("turns", outside)
}

func BenchmarkCheck(b *testing.B) {
	notes := read(b, tuning, "ordinary/patterns")
	for i := 0; b.Loop(); i++ {
		at := i % (len(notes) - 4)
		screen.Check(screen.Field{Name: "text", Text: strings.Join(notes[at:at+3], " ")}, screen.Field{Name: "why", Text: notes[at+3]})
	}
}
