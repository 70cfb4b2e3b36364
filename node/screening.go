package node

import (
	"context"
	"slices"
	"sync"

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
	meaning *screen.Meaning // nil while no model is loaded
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

// readAll has the model read the items that load gives, if there is a model.
func (x *screener) readAll(ctx context.Context, s *Session, load func() ([]found, error)) error {
	s.models.embedder.AwaitLoad(ctx)
	if meaning, _ := x.lookUp(ontology.ID{}); meaning == nil {
		return nil
	}
	items, err := load()
	for i := 0; err == nil && i < len(items); i++ {
		_, err = x.read(ctx, s, items[i].Record)
	}
	return err
}

// findings screens all that would reach an agent with a peer's item, its author's name too.
func (s *Session) findings(id ontology.ID, body *ontology.Item, author string) []screen.Finding {
	found := screen.Check(append(sandbox.Fields(body), screen.Field{Name: "author", Text: author})...)
	if len(found) == 0 {
		_, found = s.screener.lookUp(id)
	}
	return found
}
