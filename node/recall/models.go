package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// An Embedder turns texts into vectors. It is safe for concurrent use. A text
// that it cannot read has a vector of zeros.
type Embedder interface {
	// ID changes whenever the vectors would.
	ID() string
	Query(ctx context.Context, text string) ([]float32, error)
	Items(ctx context.Context, texts []string) ([][]float32, error)
	// Unrelated is the cosine that unrelated texts stay under.
	Unrelated() float32
}

// A Reranker scores how well each text answers a query, from 0 to 1.
type Reranker interface {
	Score(ctx context.Context, query string, texts []string) ([]float32, error)
}

// Texts returns each doc again, since the index keeps no text. It is called
// with no lock held.
type Texts func(ctx context.Context, docs []uint32) ([]Doc, error)

// models holds what the index was given for working with meaning.
type models struct {
	changing sync.Mutex // held throughout a change of embedder
	stop     func()     // ends the filler and waits for it; nil if none runs

	mu     sync.Mutex
	texts  Texts
	second Reranker

	query, items, rerank attempts
}

func (m *models) reranker() Reranker {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.second
}

func (m *models) textsOf(ctx context.Context, numbers []uint32, form func(Doc) string) ([]string, error) {
	m.mu.Lock()
	read := m.texts
	m.mu.Unlock()
	docs, err := read(ctx, numbers)
	texts := make([]string, len(docs))
	for i, d := range docs {
		texts[i] = form(d)
	}
	return texts, err
}

// SetTexts says where to read docs. It comes before any model is set.
func (x *Index) SetTexts(texts Texts) {
	x.models.mu.Lock()
	defer x.models.mu.Unlock()
	x.models.texts = texts
}

// SetReranker has r reorder the best hits of each search. Nil turns that off.
func (x *Index) SetReranker(r Reranker) {
	x.models.mu.Lock()
	defer x.models.mu.Unlock()
	x.models.second = r
	x.models.rerank.note(nil)
}

// SetEmbedder loads the vectors that model made earlier, and embeds the other
// docs in the background. A previous model answers until this one has caught
// up. Nil turns meaning off, and keeps the vectors on disk.
func (x *Index) SetEmbedder(model Embedder) error {
	m := &x.models
	m.changing.Lock()
	defer m.changing.Unlock()
	if m.stop != nil {
		m.stop()
		m.stop = nil
	}
	m.query.note(nil)
	sp, err := x.switchSpace(model)
	if m.items.note(err); sp == nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var filling sync.WaitGroup
	filling.Go(func() { (&filler{x: x, space: sp}).run(ctx) })
	m.stop = func() { cancel(); filling.Wait() }
	return nil
}

func (x *Index) switchSpace(model Embedder) (sp *space, err error) {
	x.writing.Lock() // docs stay as they are while the vectors load, yet searches go on
	defer x.writing.Unlock()
	if model != nil {
		if sp, err = openSpace(x.dir, model, x.docs); err != nil {
			sp, err = nil, fmt.Errorf("load the saved vectors: %w", err)
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.filling != x.answering {
		err = errors.Join(err, x.filling.close())
	}
	x.filling = sp
	if sp == nil || x.answering == nil || sp.count >= x.answering.count {
		err = errors.Join(err, x.answering.close())
		x.answering = sp
	}
	return sp, err
}

// Progress is the state of search by meaning.
type Progress struct {
	Semantic bool  // a model answers queries
	Pending  int   // docs that wait for a vector
	Err      error // why a model's last attempt failed
}

// Progress reports on the models.
func (x *Index) Progress() Progress {
	m := &x.models
	x.mu.RLock()
	defer x.mu.RUnlock()
	p := Progress{Semantic: x.answering != nil, Err: cmp.Or(m.items.failure(), m.query.failure(), m.rerank.failure())}
	if x.filling != nil {
		p.Pending = x.live - x.filling.count
	}
	return p
}

// A search waits this long for a model, and after a failure goes without for a while.
const (
	modelPatience = 3 * time.Second
	modelRest     = 10 * time.Second
)

// attempts remembers how the last call of one kind to a model went.
type attempts struct {
	mu  sync.Mutex
	err error
	at  time.Time
}

func (a *attempts) note(err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.err, a.at = err, time.Now()
}

func (a *attempts) failure() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.err
}

// try makes a call that a search can do without. A model that hangs is left
// alone for a while, or every search would wait for it.
func (a *attempts) try(ctx context.Context, call func(context.Context) error) {
	a.mu.Lock()
	resting := errors.Is(a.err, errSlow) && time.Since(a.at) < modelRest
	a.mu.Unlock()
	if resting {
		return
	}
	limited, cancel := context.WithTimeout(ctx, modelPatience)
	defer cancel()
	switch err := call(limited); {
	case ctx.Err() != nil: // the caller left, which says nothing of the model
	case err != nil && limited.Err() != nil:
		a.note(errSlow)
	default:
		a.note(err)
	}
}

var errSlow = errors.New("the model did not answer a query within " + modelPatience.String())
