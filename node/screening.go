package node

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"kith/node/replica"
	"kith/ontology"
	"kith/sandbox"
	"kith/sandbox/screen"
)

// maxRemembered bounds a screener's memory, in items.
const maxRemembered = 200_000

// A screener keeps the findings by meaning, which take milliseconds each. They
// are worked out before a transaction, so that no writer waits for the model.
type screener struct {
	mu      sync.Mutex
	meaning *screen.Meaning // nil unless the model that it knows is loaded
	found   map[ontology.ID][]screen.Finding
}

// use sets the model, or none.
func (x *screener) use(model screen.Embedder) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.meaning, x.found = nil, map[ontology.ID][]screen.Finding{}
	if model != nil {
		x.meaning = screen.NewMeaning(model)
	}
}

func (x *screener) lookUp(id ontology.ID) (meaning *screen.Meaning, found []screen.Finding) {
	x.mu.Lock()
	defer x.mu.Unlock()
	found, known := x.found[id]
	if known && !slices.ContainsFunc(found, screen.Finding.Failed) {
		return nil, found
	}
	return x.meaning, found
}

// read has the model read a peer's item, unless it has. It reports whether it did now.
func (x *screener) read(ctx context.Context, s *Session, rec *replica.Record) (bool, error) {
	s.models.embedder.AwaitLoad(ctx) // a catch-up comes just as the daemon starts
	v := s.view
	meaning, _ := x.lookUp(rec.ID)
	if meaning == nil || rec.Author == v.Me() {
		return false, nil
	}
	body, err := v.Item(rec.ID)
	if body == nil {
		return false, err
	}
	found := meaning.Check(ctx, sandbox.Fields(body)...)
	x.mu.Lock()
	defer x.mu.Unlock()
	if len(x.found) >= maxRemembered {
		clear(x.found)
	}
	x.found[rec.ID] = found
	return true, ctx.Err()
}

// A scan is what the checks made of one body.
type scan struct {
	findings []screen.Finding
	secret   bool
}

// scanAhead checks a batch on every core before its transaction begins, so that
// a catch-up does not wait for that. A body never changes, so the results hold.
func (s *Session) scanAhead(load func() ([]found, error), check func(found, *ontology.Item) (scan, error)) error {
	items, err := load()
	if err != nil {
		return err
	}
	scans := make([]*scan, len(items))
	var workers errgroup.Group
	for first, step := 0, runtime.GOMAXPROCS(0); first < min(step, len(items)); first++ {
		workers.Go(func() error {
			for i := first; i < len(items); i += step {
				body, err := s.view.Item(items[i].ID)
				if body != nil {
					scans[i] = new(scan)
					*scans[i], err = check(items[i], body)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = workers.Wait()
	s.scans = map[ontology.ID]scan{}
	for i, done := range scans {
		if done != nil {
			s.scans[items[i].ID] = *done
		}
	}
	return err
}

// screenAhead screens the items to be decided on. With byMeaning the model reads them too.
func (s *Session) screenAhead(ctx context.Context, load func() ([]found, error), byMeaning bool) error {
	return s.scanAhead(load, func(f found, body *ontology.Item) (done scan, err error) {
		if done.findings = screen.Check(sandbox.Fields(body)...); byMeaning && done.findings == nil {
			_, err = s.screener.read(ctx, s, f.Record)
		}
		return done, err
	})
}

// findings screens all that would reach an agent with a peer's item, its author's name too.
func (s *Session) findings(id ontology.ID, body *ontology.Item, author string) []screen.Finding {
	done, ok := s.scans[id]
	if !ok {
		done.findings = screen.Check(sandbox.Fields(body)...)
	}
	found := append(screen.Check(screen.Field{Name: "author", Text: author}), done.findings...)
	if len(found) == 0 {
		_, found = s.screener.lookUp(id)
	}
	return found
}
