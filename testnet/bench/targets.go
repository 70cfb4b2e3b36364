package main

import (
	"fmt"
	"math"
	"slices"
)

// figure reads one figure of a system at a size, or NaN if that was not measured.
func figure(results []result, name string, size int, read func(step) float64) float64 {
	for _, r := range results {
		for _, s := range r.steps {
			if r.name == name && s.size == size {
				return read(s)
			}
		}
	}
	return math.NaN()
}

func searchP95(s step) float64   { return s.search.at(95) }
func writeMedian(s step) float64 { return s.write.at(50) }

func extra(read func(*extras) float64) func(step) float64 {
	return func(s step) float64 {
		if s.extras == nil {
			return math.NaN()
		}
		return read(s.extras)
	}
}

// positive takes zero as not measured.
func positive(v float64) float64 {
	if v == 0 {
		return math.NaN()
	}
	return v
}

type targets [][]string

func (t *targets) add(what, target string, v float64, met bool) {
	verdict := "**missed**"
	if math.IsNaN(v) {
		verdict = "not measured"
	} else if met {
		verdict = "met"
	}
	*t = append(*t, []string{what, target, number(v), verdict})
}

func (t *targets) atLeast(what string, least, v float64) {
	t.add(what, "at least "+number(least), v, v >= least)
}

func (t *targets) atMost(what string, most, v float64) {
	t.add(what, "at most "+number(most), v, v <= most)
}

func targetRows(results []result) [][]string {
	if !slices.ContainsFunc(results, func(r result) bool { return r.isKith() }) {
		return nil
	}
	const large, huge = 100_000, 1_000_000
	at := func(name string, size int, read func(step) float64) float64 { return figure(results, name, size, read) }
	chat, mostBytes := map[string]quality{}, 0
	for _, r := range results {
		chat[r.name] = r.quality["LoCoMo"]
		for _, q := range r.quality {
			mostBytes = max(mostBytes, q.cutOff.mostBytes)
		}
	}
	var t targets
	t.atLeast("LoCoMo recall@10, words alone", 0.77, chat[kithWords].ten.recall())
	t.atLeast("LoCoMo recall@10, with the model", 0.82, chat[kithHybrid].ten.recall())
	rank := at(kithHybrid, 10_000, extra(func(x *extras) float64 { return float64(x.plantedRank) }))
	t.add(fmt.Sprintf("rank of %q for %q among 10,000 made-up notes (0: not in the answer)", plantedText, plantedQuestion), "found", rank, rank > 0)
	t.atMost("tokens in the longest default recall", 1000, positive(float64(mostBytes/bytesPerToken)))
	t.atMost("bytes in `tools/list`", 5000, at(kithWords, 10_000, extra(func(x *extras) float64 { return float64(x.toolBytes) })))

	words, hybrid := at(kithWords, large, searchP95), at(kithHybrid, large, searchP95)
	t.atMost("recall p95 at 100,000, words alone, ms", 3, words)
	t.atLeast("times faster than FTS5 there", 10, at("fts5", large, searchP95)/words)
	t.atMost("recall p95 at 100,000, with the model, ms", 15, hybrid)
	for _, r := range results {
		if r.meaning && !r.isKith() && len(r.steps) > 0 {
			last := r.steps[len(r.steps)-1]
			t.atLeast(fmt.Sprintf("times faster there than %s is at %s", r.name, number(float64(last.size))), 2, searchP95(last)/hybrid)
		}
	}
	t.atMost("recall p95 at 1,000,000, words alone, ms", 15, at(kithWords, huge, searchP95))
	t.atMost("recall p95 at 1,000,000, with the model, ms", 75, at(kithHybrid, huge, searchP95))

	t.atLeast("import up to 100,000, items/s", 20_000, at(kithHybrid, large, func(s step) float64 { return s.loaded }))
	t.atLeast("embedding, items/s", 200, at(kithHybrid, 10_000, func(s step) float64 { return s.settled }))
	t.atMost("first recall after a cold start at 100,000, ms", 1000, at(kithHybrid, large, func(s step) float64 { return float64(s.coldStart.Milliseconds()) }))
	t.atMost("resident at 100,000 with the model, MB", 250, at(kithHybrid, large, func(s step) float64 { return positive(s.memory.resident) }))

	write := at(kithHybrid, large, writeMedian)
	t.atMost("`remember` at 100,000 beyond one fsync, median ms", 0.5, write-at(kithHybrid, large, extra(func(x *extras) float64 { return x.fsync.at(50) })))
	for _, name := range []string{"engram", "reference"} {
		t.atLeast("`remember` at 10,000, times faster than "+name, 5, at(name, 10_000, writeMedian)/at(kithHybrid, 10_000, writeMedian))
	}
	t.atMost("`remember` at 100,000 over that at 1,000 (flat)", 1.25, write/at(kithHybrid, 1000, writeMedian))
	t.atLeast("writes a second of 16 agents over those of one", 1, at(kithWords, large, extra(func(x *extras) float64 { return x.writesTogether }))*at(kithWords, large, writeMedian)/1000)
	t.atMost("`kith status` at 100,000, median ms", 25, at(kithHybrid, large, extra(func(x *extras) float64 { return x.cliStatus.at(50) })))
	t.atMost("`kith remember` at 100,000, median ms", 25, at(kithHybrid, large, extra(func(x *extras) float64 { return x.cliRemember.at(50) })))
	t.atMost("`kith recall` at 100,000, median ms", 25, at(kithHybrid, large, extra(func(x *extras) float64 { return x.cliRecall.at(50) })))
	return t
}
