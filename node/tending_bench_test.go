package node

import (
	"bufio"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"kith/node/replica"
	"kith/ontology"
)

var tendingItems = flag.Int("tending.items", 100_000, "how many items BenchmarkTending starts with")

// babble returns a maker of texts from the words of the team notes, at their own frequencies.
func babble(r *rig) func(words int) string {
	file, err := os.Open("../testnet/bench/testdata/notes/tuning/shop.turns.jsonl")
	r.must(err)
	defer file.Close()
	var vocabulary []string
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var note struct{ Text string }
		r.must(json.Unmarshal(lines.Bytes(), &note))
		vocabulary = append(vocabulary, strings.Fields(note.Text)...)
	}
	random := rand.New(rand.NewPCG(*learningSeed, 0))
	return func(words int) string {
		text := make([]string, words)
		for i := range text {
			text[i] = oneOf(random, vocabulary)
		}
		return strings.Join(text, " ")
	}
}

// fill adds an agent's claims in threads of 500: a tenth decisions, and a hundredth each tasks and preferences.
func (r *rig) fill(n int, text func(int) string) {
	kinds := map[int]ontology.Kind{1: ontology.Task, 2: ontology.Preference}
	for i := 0; i < 100; i += 10 {
		kinds[i] = ontology.Decision
	}
	for i := 0; i < n; {
		s, err := r.Session(Caller{Agent: "coder"})
		r.must(err)
		var ids []ontology.ID
		var bodies []ontology.Body
		for ; i < n && len(ids) < batchSize; i++ {
			body, err := s.author(ontology.Item{Text: text(12), Kind: kinds[i%100], Thread: strconv.Itoa(i / 500), At: s.viewer.Now, Agent: "coder"})
			r.must(err)
			ids, bodies = append(ids, body.ID), append(bodies, body)
		}
		r.must(s.update(func(tx *replica.Tx) error { return s.claim(tx, tx.Personal(), targetsOf(ids), bodies...) }))
	}
}

// percentile times f, and returns milliseconds.
func percentile(p, times int, f func()) float64 {
	took := make([]float64, times)
	for i := range took {
		start := time.Now()
		f()
		took[i] = time.Since(start).Seconds() * 1000
	}
	slices.Sort(took)
	return took[times*p/100]
}

// BenchmarkTending times the use cases in the process, on disk. Run it with -benchtime 1x.
func BenchmarkTending(b *testing.B) {
	r := newRig(b, "alice")
	r.must(r.Close())
	var err error
	r.Node, err = Open(r.home, Options{})
	r.must(err)
	text := babble(r)
	r.fill(*tendingItems, text)
	report := func(name string, ms float64) { b.ReportMetric(ms, name+"-ms") }
	dream := func() { do(r, person, Dream, DreamRequest{}) }
	ask := func() { do(r, "coder", Recall, RecallRequest{Query: text(6)}) }

	report("first-dream", percentile(50, 1, dream))
	for range 1000 {
		for _, it := range do(r, "coder", Recall, RecallRequest{Query: text(6), Limit: 2}).Results {
			do(r, "coder", Feedback, FeedbackRequest{Verdict: "helpful", ID: it.ID})
		}
	}
	report("brief", percentile(50, 100, func() { do(r, "coder", Brief, BriefRequest{}) }))
	report("brief-thread", percentile(50, 100, func() { do(r, "coder", Brief, BriefRequest{Thread: "0"}) }))
	report("brief-query", percentile(50, 100, func() { do(r, "coder", Brief, BriefRequest{Query: text(6)}) }))
	report("as-of", percentile(50, 10, func() { do(r, "coder", Recall, RecallRequest{Query: text(6), Filters: Filters{AsOf: time.Now()}}) }))
	report("inbox", percentile(50, 10, func() { do(r, person, Inbox, InboxRequest{Limit: 1}) }))
	report("stats", percentile(50, 3, func() { do(r, person, Stats, struct{}{}) }))
	report("recall-p95", percentile(95, 500, ask))
	r.fill(100, text)
	report("dream", percentile(50, 1, dream))

	// Dry runs leave the news for the next, so that a pass is always under way.
	r.fill(100, text)
	var done atomic.Bool
	var dreaming sync.WaitGroup
	dreaming.Go(func() {
		for !done.Load() {
			if _, err := Dream(b.Context(), r.session(), DreamRequest{DryRun: true}); err != nil {
				b.Error(err)
				return
			}
		}
	})
	report("recall-p95-dreaming", percentile(95, 500, ask))
	done.Store(true)
	dreaming.Wait()
	id := r.claims("coder", text(12))
	report("erase", percentile(50, 1, func() { do(r, person, Forget, ForgetRequest{IDs: ids(id), Reason: "a test", Erase: true}) }))
}
