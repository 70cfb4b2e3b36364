package embed

import (
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"strings"
	"testing"
)

var download = flag.Bool("download", false, "download the catalog's models into the user's cache")

// cached skips the test unless the named model is in the user's cache.
func cached(t testing.TB, name string) Spec {
	t.Helper()
	spec := Spec{Model: name}
	if card, _ := spec.Card(); *download {
		if err := card.Pull(t.Context(), func(int64) {}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := inspect(spec); errors.Is(err, ErrMissing) {
		t.Skipf("%s is not downloaded: run this test with -download", name)
	}
	return spec
}

func open(t testing.TB, s Spec) *Model {
	t.Helper()
	m, err := Open(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func items(t testing.TB, m *Model, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := m.Items(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	return vectors
}

// A reference is an output of Hugging Face's tokenizers and onnxruntime (the default model),
// or of the same tokenizers and a float32 BERT in NumPy that agrees with onnxruntime there.
type reference struct {
	Model, Query, Text string
	Vector             []float32
	Logit              float64
}

func references(t *testing.T, model string) (all []reference) {
	data, err := os.ReadFile("testdata/reference.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var r reference
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if r.Model == model {
			all = append(all, r)
		}
	}
	if len(all) == 0 {
		t.Fatalf("no reference for %s", model)
	}
	return all
}

func TestCatalogModelsAgreeWithTheReference(t *testing.T) {
	for _, card := range Catalog() {
		t.Run(card.Name, func(t *testing.T) {
			if card.Reranker {
				checkScores(t, cached(t, card.Name), card.Name)
			} else {
				checkVectors(t, cached(t, card.Name), card.Name)
			}
		})
	}
}

func checkVectors(t *testing.T, spec Spec, name string) {
	t.Helper()
	m := open(t, spec)
	for _, want := range references(t, name) {
		if cosine := dot(items(t, m, want.Text)[0], want.Vector) / math.Sqrt(dot(want.Vector, want.Vector)); !(cosine >= 0.99999) {
			t.Errorf("cosine %f for %.40q", cosine, want.Text)
		}
	}
}

func checkScores(t *testing.T, spec Spec, name string) {
	t.Helper()
	r, err := OpenReranker(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range references(t, name) {
		scores, err := r.Score(t.Context(), want.Query, []string{want.Text})
		if err != nil {
			t.Fatal(err)
		}
		if logit := math.Log(float64(scores[0]) / float64(1-scores[0])); !(math.Abs(logit-want.Logit) < 0.02) {
			t.Errorf("%q: logit %f, want %f", want.Query, logit, want.Logit)
		}
	}
}

func TestDefaultModelTellsRelatedFromUnrelatedAndUnread(t *testing.T) {
	m := open(t, cached(t, DefaultModel))
	v := items(t, m, "outgoing mail is being rejected", "Signup emails fail: SES is still in sandbox mode",
		"The office plants are watered on Fridays", "Мы переносим базу данных", "我们下周迁移 Postgres 数据库到新集群")
	if related, other := dot(v[0], v[1]), dot(v[0], v[2]); related < float64(m.Unrelated()) || other > float64(m.Unrelated()) {
		t.Errorf("related %f and unrelated %f should lie either side of %f", related, other, m.Unrelated())
	}
	if dot(v[3], v[3])+dot(v[4], v[4]) != 0 {
		t.Error("an English model made a vector of Russian or Chinese")
	}
}

func BenchmarkOpen(b *testing.B) {
	spec := cached(b, DefaultModel)
	for b.Loop() {
		open(b, spec)
	}
}

func BenchmarkQuery(b *testing.B) {
	m := open(b, cached(b, DefaultModel))
	for b.Loop() {
		if _, err := m.Query(b.Context(), "why are the signup emails failing?"); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkItems(b *testing.B) {
	m := open(b, cached(b, DefaultModel))
	const sentence = "We moved the nightly export to the replica, because it was slowing down checkout for customers in Asia. "
	for name, sentences := range map[string]int{"short": 1, "long": 12} {
		b.Run(name, func(b *testing.B) {
			texts := make([]string, 32)
			for i := range texts {
				texts[i] = strings.Repeat(sentence, sentences)
			}
			for b.Loop() {
				items(b, m, texts...)
			}
			b.ReportMetric(float64(b.N*len(texts))/b.Elapsed().Seconds(), "items/s")
		})
	}
}
