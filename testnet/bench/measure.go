package main

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"time"
)

// times are durations in milliseconds, sorted.
type times []float64

// at is the nearest-rank percentile, and NaN when nothing was timed.
func (t times) at(percent float64) float64 {
	if len(t) == 0 {
		return math.NaN()
	}
	return t[int(math.Ceil(percent/100*float64(len(t))))-1]
}

// sample makes n calls, or as few as 5 where they would take over a second and a half.
func sample(n int, call func(i int) (reply, error)) (t times, err error) {
	for start := time.Now(); len(t) < n && (len(t) < 5 || time.Since(start) < 1500*time.Millisecond); {
		r, err := call(len(t))
		if err != nil {
			return nil, err
		}
		t = append(t, r.took.Seconds()*1000)
	}
	slices.Sort(t)
	return t, nil
}

// withStore gives use a new, empty store, and leaves nothing behind.
func withStore(ctx context.Context, sys system, use func(store) error) error {
	dir, err := os.MkdirTemp("", "kith-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := sys.create(ctx, dir)
	if err != nil {
		return err
	}
	defer s.stop()
	return use(s)
}

// A score sums up the answers to a set's questions.
type score struct {
	questions, unrelated, silent int
	refused                      int // questions that got an error, and so found nothing
	found                        float64
	bytes, mostBytes             int
}

// recall is the share of a question's evidence among the first ten results, averaged.
func (s score) recall() float64 { return s.found / float64(s.questions) }

func (s *score) ask(ctx context.Context, c collection, search func(context.Context, string) (reply, error)) error {
	for _, q := range slices.Concat(c.questions, c.unrelated) {
		r, err := search(ctx, q.Question)
		if errors.Is(err, errRefused) {
			s.refused++
		} else if err != nil {
			return err
		}
		if len(q.Evidence) == 0 {
			if s.unrelated++; len(r.found) == 0 {
				s.silent++
			}
			continue
		}
		for _, evidence := range q.Evidence {
			if slices.Contains(r.found[:min(10, len(r.found))], evidence) {
				s.found += 1 / float64(len(q.Evidence))
			}
		}
		s.questions++
		s.bytes, s.mostBytes = s.bytes+r.bytes, max(s.mostBytes, r.bytes)
	}
	return nil
}

// quality is a system's score on a set: asked for ten, and for kith also with its cut-off.
type quality struct{ ten, cutOff score }

func measureQuality(ctx context.Context, sys system, set []collection) (q quality, err error) {
	for _, c := range set {
		err := withStore(ctx, sys, func(s store) error {
			if err := s.load(ctx, c.items); err != nil {
				return err
			}
			if err := errors.Join(s.settle(ctx), s.start(ctx)); err != nil {
				return err
			}
			if k, ok := s.(*kith); ok {
				if err := q.cutOff.ask(ctx, c, k.recall); err != nil {
					return err
				}
			}
			return q.ten.ask(ctx, c, s.search)
		})
		if err != nil {
			return quality{}, err
		}
	}
	return q, nil
}

// A step is a system's speed at one size.
type step struct {
	size            int
	loaded, settled float64 // items a second, until found by words and until all is done
	coldStart       time.Duration
	search, write   times
	memory          footprint
	*extras
}

// measureSpeed grows one store through the sizes, as far as the time allows. Steps that
// were done are returned with any error.
func measureSpeed(ctx context.Context, sys system, w workload, sizes []int) (steps []step, err error) {
	written := 90_000_000 // beyond any size
	next := func() item { written++; return w.item(written) }
	err = withStore(ctx, sys, func(s store) error {
		var last step
		for _, size := range sizes {
			if deadline, ok := ctx.Deadline(); ok && last.size > 0 && last.secondsTo(size, sys) > time.Until(deadline).Seconds() {
				return nil
			}
			st := step{size: size}
			if err := st.grow(ctx, s, w.items(last.size, size)); err != nil {
				return err
			}
			if err := st.use(ctx, s, w, next); err != nil {
				return err
			}
			steps, last = append(steps, st), st
		}
		return nil
	})
	return steps, err
}

// secondsTo estimates how long it would take to grow the store to size.
func (st *step) secondsTo(size int, sys system) float64 {
	rate := st.settled
	if !sys.isKith() {
		// A small load is mostly a peer's start-up. Its writes are whole, embedding included.
		rate = max(rate, 1000/st.write.at(50))
	}
	return float64(size-st.size) / rate
}

func (st *step) grow(ctx context.Context, s store, items []item) error {
	start := time.Now()
	if err := s.load(ctx, items); err != nil {
		return err
	}
	st.loaded = float64(len(items)) / time.Since(start).Seconds()
	err := s.settle(ctx)
	st.settled = float64(len(items)) / time.Since(start).Seconds()
	return err
}

func (st *step) use(ctx context.Context, s store, w workload, next func() item) (err error) {
	s.stop()
	start := time.Now()
	if err := s.start(ctx); err != nil {
		return err
	}
	first, err := s.search(ctx, plantedText)
	if err != nil {
		return err
	}
	st.coldStart = time.Since(start)
	// An empty store would be quick at everything.
	if !slices.Contains(first.found, ref(planted)) {
		return errors.New("it does not find a loaded item by its whole text")
	}
	if err := s.settle(ctx); err != nil {
		return err
	}

	if st.search, err = sample(len(w.questions), func(i int) (reply, error) { return s.search(ctx, w.questions[i]) }); err != nil {
		return err
	}
	st.memory = s.memory()
	if st.write, err = sample(100, func(int) (reply, error) { return s.write(ctx, next()) }); err != nil {
		return err
	}
	if k, ok := s.(*kith); ok && st.size >= 10_000 {
		if st.extras, err = k.extras(ctx, w, next); err != nil {
			return err
		}
	}
	return s.settle(ctx)
}
