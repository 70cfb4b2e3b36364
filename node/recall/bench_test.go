package recall

import (
	"context"
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var benchDocs = flag.Int("docs", 100_000, "the size of the index in benchmarks")

// noise is a model whose vectors are random, and cost next to nothing.
type noise struct{}

func (noise) ID() string         { return "noise" }
func (noise) Unrelated() float32 { return 0 }

func (noise) Query(_ context.Context, text string) ([]float32, error) {
	h := fnv.New64a()
	h.Write([]byte(text))
	random, vector := rand.NewPCG(h.Sum64(), 0), make([]float32, 384)
	for i := range vector {
		vector[i] = float32(int8(random.Uint64()))
	}
	return vector, nil
}

func (n noise) Items(ctx context.Context, texts []string) ([][]float32, error) {
	return each(ctx, n, texts)
}

// BenchmarkIndex repeats the conversations in -data up to -docs, each copy
// with a word of its own, and asks their questions. It leaves out the model's
// time, and the program's.
func BenchmarkIndex(b *testing.B) {
	var turns, questions []line
	for _, stem := range conversations(b) {
		turns = append(turns, readLines(b, stem+".turns.jsonl")...)
		questions = append(questions, readLines(b, stem+".questions.jsonl")...)
	}
	docs := make([]Doc, *benchDocs)
	for i := range docs {
		l, round := turns[i%len(turns)], i/len(turns)
		docs[i] = Doc{Text: fmt.Sprint(l.Text, " ", round), Speaker: l.Speaker, Thread: fmt.Sprint(l.Thread, " ", round), Turn: i, At: l.At}
	}
	dir := b.TempDir()
	x := open(b, dir)
	start := time.Now()
	x.Add(docs...)
	b.Logf("add: %.0f docs/s", float64(len(docs))/time.Since(start).Seconds())
	x.SetTexts(func(_ context.Context, numbers []uint32) (found []Doc, _ error) {
		for _, n := range numbers {
			found = append(found, docs[n])
		}
		return found, nil
	})
	catchUp(b, x, noise{})

	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			y := open(b, dir)
			catchUp(b, y, noise{})
			_ = y.Close()
		}
	})
	packs := make([]uint16, len(docs))
	for i := range packs {
		packs[i] = uint16(i / 500)
	}
	for _, c := range []struct {
		name  string
		by    Basis
		packs uint16
	}{{"words", Words, 1 << 15}, {"fused", Fused, 1 << 15}, {"words in a small pack", Words, 1}, {"fused in a small pack", Fused, 1}} {
		b.Run(c.name, func(b *testing.B) {
			var took []time.Duration
			allow := func(doc uint32) bool { return packs[doc] < c.packs }
			for i := 0; b.Loop(); i++ {
				start := time.Now()
				find(b, x, Query{Text: questions[i*37%len(questions)].Question, By: c.by, Now: start, Allow: allow})
				took = append(took, time.Since(start))
			}
			slices.Sort(took)
			b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
