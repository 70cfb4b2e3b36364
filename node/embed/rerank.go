package embed

import (
	"context"
	"fmt"
	"math"
)

// A Reranker is a cross-encoder: it reads a query and a text together, which is slower than
// comparing vectors, and more exact. It is safe for concurrent use, and needs no closing.
type Reranker struct {
	backend interface {
		scores(ctx context.Context, query string, texts []string) ([]float32, error)
	}
}

// OpenReranker loads the reranker that s names, and tries it. It downloads nothing.
func OpenReranker(ctx context.Context, s Spec) (r *Reranker, err error) {
	r = new(Reranker)
	switch {
	case s.IsOff():
		err = ErrOff
	case s.Endpoint != "":
		r.backend, err = endpoint{s}, s.checkEndpoint()
	default:
		r.backend, err = openLocal(s, true)
	}
	if err == nil {
		_, err = r.Score(ctx, "does it work?", []string{"It works."})
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Score says how well each text answers the query, from 0 to 1.
func (r *Reranker) Score(ctx context.Context, query string, texts []string) ([]float32, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	scores, err := r.backend.scores(ctx, query, texts)
	if err != nil {
		return nil, err
	}
	for _, score := range scores {
		if math.IsNaN(float64(score)) {
			return nil, fmt.Errorf("%w: its scores are not numbers; copy it again, or choose another with `kith model rerank`", ErrDamaged)
		}
	}
	return scores, nil
}
