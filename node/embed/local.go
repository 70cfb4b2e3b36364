package embed

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"kith/node/embed/internal/bert"
)

// idleLimit is how long an unused model stays in memory. The next use loads it again.
const idleLimit = 30 * time.Minute

// local is a model that runs in the process.
type local struct {
	folder
	spec Spec

	mu      sync.Mutex
	encoder *bert.Encoder // nil while unloaded
	idle    *time.Timer
}

func openLocal(s Spec, reranker bool) (*local, error) {
	if card, ok := s.Card(); ok && card.Reranker != reranker {
		return nil, wrongRole(s, card.Reranker)
	}
	f, err := inspect(s)
	if err != nil {
		return nil, err
	}
	l := &local{folder: f, spec: s}
	if l.encoder, err = f.load(); err != nil {
		return nil, err
	}
	if l.encoder.Scores() != reranker {
		return nil, wrongRole(s, !reranker)
	}
	l.idle = time.AfterFunc(idleLimit, l.unload)
	return l, nil
}

func wrongRole(s Spec, isReranker bool) error {
	if isReranker {
		return fmt.Errorf("%w: %s is a reranker, and makes no vectors; choose an embedding model", ErrWrong, s)
	}
	return fmt.Errorf("%w: %s is an embedding model, not a cross-encoder; choose a reranker", ErrWrong, s)
}

func (f folder) load() (*bert.Encoder, error) {
	e, err := bert.Load(f.dir)
	if err != nil {
		return nil, fmt.Errorf("%w: %s: %w; copy it again, or choose another with `kith model use`", ErrWrong, f.dir, err)
	}
	return e, nil
}

// use returns the encoder, and loads it again if it was idle.
func (l *local) use() (*bert.Encoder, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.idle.Reset(idleLimit)
	if l.encoder != nil {
		return l.encoder, nil
	}
	f, err := inspect(l.spec)
	if err != nil {
		return nil, err
	}
	// Another model's vectors must never be stored under this one's id.
	if f.id() != l.id() {
		return nil, fmt.Errorf("%w: the files in %s changed while it was in use; `kith model pull` takes them up", ErrDamaged, l.dir)
	}
	l.encoder, err = f.load()
	return l.encoder, err
}

// unload leaves the encoder and its file to the garbage collector, so a call in flight finishes.
func (l *local) unload() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.encoder = nil
}

func (l *local) vectors(ctx context.Context, texts []string, query bool) ([][]float32, error) {
	e, err := l.use()
	if err != nil {
		return nil, err
	}
	prefix := l.usage.ItemPrefix
	if query {
		prefix = l.usage.QueryPrefix
	}
	vectors := make([][]float32, len(texts))
	var sequences []bert.Sequence
	var read [][]float32
	for i, text := range texts {
		vectors[i] = make([]float32, e.Hidden)
		// To a model, all the texts that it cannot read look alike.
		s := e.Single(prefix+text, min(l.usage.Pieces, e.Positions))
		if e.Reads(s) && (!l.usage.LatinOnly || mostlyLatin(text)) {
			sequences, read = append(sequences, s), append(read, vectors[i])
		}
	}
	err = e.Run(ctx, sequences, func(i int, states []float32) {
		if l.usage.FirstPiece {
			states = states[:e.Hidden]
		}
		for sum := read[i]; len(states) > 0; states = states[len(sum):] {
			for j, v := range states[:len(sum)] {
				sum[j] += v
			}
		}
	})
	return vectors, err
}

func (l *local) scores(ctx context.Context, query string, texts []string) ([]float32, error) {
	e, err := l.use()
	if err != nil {
		return nil, err
	}
	sequences := make([]bert.Sequence, len(texts))
	for i, text := range texts {
		sequences[i] = e.Pair(query, text, min(l.usage.Pieces, e.Positions))
	}
	scores := make([]float32, len(texts))
	err = e.Run(ctx, sequences, func(i int, states []float32) { scores[i] = sigmoid(e.Score(states)) })
	return scores, err
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// mostlyLatin weighs letters by their UTF-8 length, since one ideograph says as much as
// several Latin letters.
func mostlyLatin(text string) bool {
	lead := 0
	for _, r := range text {
		if unicode.Is(unicode.Latin, r) {
			lead++
		} else if unicode.IsLetter(r) {
			lead -= utf8.RuneLen(r)
		}
	}
	return lead >= 0
}
