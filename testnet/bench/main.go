// Command bench drives kith and its peers over the same data, one at a time, and prints
// the tables of docs/benchmarks.md. Run it from the repository, on a quiet machine.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/pflag"
)

var (
	program  = pflag.String("kith", "", "the kith program (default: built from ./cmd/kith)")
	peers    = pflag.StringToString("peer", nil, "NAME=PROGRAM for fts5, engram, reference, mem0, mempalace or basic-memory")
	onnx     = pflag.String("onnx", "", "a folder with all-MiniLM-L6-v2 as model.onnx and its tokenizer, for the peers that search by meaning")
	locomo   = pflag.String("locomo", "", "a folder of LoCoMo conversations, as NAME.turns.jsonl and NAME.questions.jsonl")
	sizes    = pflag.IntSlice("sizes", []int{100, 1000, 10_000, 100_000, 1_000_000}, "the sizes at which to measure speed, rising")
	skip     = pflag.StringSlice("skip", nil, "what to leave out: quality, speed, words, hybrid")
	thorough = pflag.Bool("thorough", false, "also measure the quality of the peers that embed, which needs a --peer-cap of 10m or more")
	peerCap  = pflag.Duration("peer-cap", 45*time.Second, "the time that each peer may take")
	kithCap  = pflag.Duration("kith-cap", 5*time.Minute, "the time that kith may take with the model, and again without")
)

// A result is all that was measured of one system.
type result struct {
	system
	quality map[string]quality
	steps   []step
	notes   []string
}

func main() {
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if !slices.IsSorted(*sizes) || len(slices.Compact(slices.Clone(*sizes))) != len(*sizes) || (*sizes)[0] <= planted {
		return fmt.Errorf("--sizes must rise, from at least %d", planted+1)
	}
	allNotes, err := readSet(notes, "testdata/notes/*/")
	if err != nil {
		return err
	}
	sets := map[string][]collection{}
	if sets["notes"], err = readSet(notes, "testdata/notes/held-out/"); err != nil {
		return err
	}
	if *locomo != "" {
		if sets["LoCoMo"], err = readSet(os.DirFS(*locomo), ""); err != nil {
			return err
		}
	}
	scratch, err := os.MkdirTemp("", "kith-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	all, err := systems(ctx, scratch)
	if err != nil {
		return err
	}

	var results []result
	for _, sys := range all {
		start := time.Now()
		results = append(results, measure(ctx, sys, sets, newWorkload(allNotes)))
		fmt.Fprintf(os.Stderr, "%s: %.0f s\n", sys.name, time.Since(start).Seconds())
	}
	fmt.Print(report(results))
	return ctx.Err()
}

func systems(ctx context.Context, scratch string) (all []system, err error) {
	for _, form := range []string{"words", "hybrid"} {
		if slices.Contains(*skip, form) {
			continue
		}
		if *program == "" {
			*program = filepath.Join(scratch, "kith")
			if out, err := exec.CommandContext(ctx, "go", "build", "-o", *program, "kith/cmd/kith").CombinedOutput(); err != nil {
				return nil, fmt.Errorf("building kith: %w\n%s", err, out)
			}
		}
		path, err := locate(*program)
		if err != nil {
			return nil, err
		}
		all = append(all, kithSystem(path, form == "hybrid"))
	}
	if *onnx != "" {
		if *onnx, err = filepath.Abs(*onnx); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(*peers)) {
		path, err := locate((*peers)[name])
		if err != nil {
			return nil, err
		}
		sys, err := peer(name, path, *onnx)
		if err != nil {
			return nil, err
		}
		all = append(all, sys)
	}
	return all, nil
}

// locate gives a path that still works from a scratch home.
func locate(program string) (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

func (s system) isKith() bool { return s.name == kithWords || s.name == kithHybrid }

func measure(ctx context.Context, sys system, sets map[string][]collection, w workload) result {
	limit, ladder := *peerCap, *sizes
	if sys.isKith() {
		limit = *kithCap
	} else {
		// No target compares with a peer beyond this size.
		ladder = slices.DeleteFunc(slices.Clone(ladder), func(size int) bool { return size > 100_000 })
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	r := result{system: sys, quality: map[string]quality{}}
	note := func(part string, err error) {
		if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
			err = fmt.Errorf("not finished within its cap of %v", limit)
		}
		if err != nil {
			r.notes = append(r.notes, fmt.Sprintf("%s, %s: %v", sys.name, part, err))
		}
	}
	slow := sys.meaning && !sys.isKith()
	if !slices.Contains(*skip, "quality") && (!slow || *thorough) {
		for name, set := range sets {
			q, err := measureQuality(ctx, sys, set)
			r.quality[name] = q
			if refused := q.ten.refused + q.cutOff.refused; refused > 0 {
				err = fmt.Errorf("%d searches ended in an error, and count as finding nothing", refused)
			}
			note(name, err)
		}
	}
	if !slices.Contains(*skip, "speed") {
		var err error
		r.steps, err = measureSpeed(ctx, sys, w, ladder)
		note("speed", err)
	}
	return r
}
