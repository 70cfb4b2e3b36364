package main

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"kith/testnet"
)

func TestMain(m *testing.M) { testnet.Main(m) }

func TestScoreCountsEvidenceInTheFirstTen(t *testing.T) {
	var eleven []string
	for n := range 11 {
		eleven = append(eleven, ref(n))
	}
	answers := map[string]string{"half": strings.Join(eleven, " "), "all": ref(4) + " " + ref(4), "noise": ref(1)}
	var s score
	err := s.ask(t.Context(), collection{
		questions: []question{{"half", []string{ref(9), ref(10)}}, {"all", []string{ref(4)}}, {"none", []string{ref(1)}}},
		unrelated: []question{{Question: "noise"}, {Question: "silence"}},
	}, func(_ context.Context, q string) (reply, error) { return reply{found: refs(answers[q])}, nil })
	if err != nil || s.recall() != 0.5 || s.silent != 1 || s.unrelated != 2 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestATargetIsMetOnlyByAFigure(t *testing.T) {
	var rows targets
	for _, v := range []float64{2, 4, math.NaN()} {
		rows.atMost("", 3, v)
		rows.atLeast("", 3, v)
	}
	var verdicts []string
	for _, row := range rows {
		verdicts = append(verdicts, row[3])
	}
	if want := []string{"met", "**missed**", "**missed**", "met", "not measured", "not measured"}; !slices.Equal(verdicts, want) {
		t.Errorf("got %q, want %q", verdicts, want)
	}
}

func TestTheBenchmarkDrivesKith(t *testing.T) {
	set, err := readSet(notes, "testdata/notes/tuning/")
	if err != nil {
		t.Fatal(err)
	}
	*sizes, *kithCap = []int{20, 40}, time.Minute
	r := measure(t.Context(), kithSystem(testnet.Program(t), false), map[string][]collection{"notes": set}, newWorkload(set))
	if len(r.notes) > 0 || len(r.steps) != 2 || !(r.quality["notes"].ten.recall() > 0.2) {
		t.Fatalf("%+v", r)
	}
	if tables := report([]result{r}); !strings.Contains(tables, "| kith, words alone | 40 |") {
		t.Error(tables)
	}
}
