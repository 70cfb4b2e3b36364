// Package embed turns texts into unit vectors, and scores texts against a query, with a
// model that runs in the process or at an endpoint. It knows nothing of items or indexes.
package embed

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
)

// A Model embeds texts. It is safe for concurrent use, and needs no closing.
//
// A text that the model cannot read gets the zero vector, which is near to nothing.
type Model struct {
	backend interface {
		vectors(ctx context.Context, texts []string, query bool) ([][]float32, error)
	}
	id        string
	dims      int
	unrelated float32
}

// Open loads the model that s names, and tries it. It downloads nothing: see [Card.Pull].
func Open(ctx context.Context, s Spec) (*Model, error) {
	m := new(Model)
	switch {
	case s.IsOff():
		return nil, ErrOff
	case s.Endpoint != "":
		if err := s.checkEndpoint(); err != nil {
			return nil, err
		}
		m.backend = endpoint{s}
	default:
		l, err := openLocal(s, false)
		if err != nil {
			return nil, err
		}
		m.backend, m.id = l, l.id()
	}
	if err := m.calibrate(ctx); err != nil {
		return nil, err
	}
	if m.id == "" {
		m.id = fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %d", s.Endpoint, s.Model, m.dims)))
	}
	return m, nil
}

// ID names the vector space: vectors of different ids cannot be compared.
func (m *Model) ID() string { return m.id }

// Dims is the length of a vector.
func (m *Model) Dims() int { return m.dims }

// Unrelated is a cosine that a query and an item on different subjects rarely exceed.
func (m *Model) Unrelated() float32 { return m.unrelated }

// Query embeds a question.
func (m *Model) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := m.embed(ctx, []string{text}, true)
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Items embeds texts that a question may find. Of a long text it reads the start.
func (m *Model) Items(ctx context.Context, texts []string) ([][]float32, error) {
	return m.embed(ctx, texts, false)
}

func (m *Model) embed(ctx context.Context, texts []string, query bool) ([][]float32, error) {
	vectors, err := m.backend.vectors(ctx, texts, query)
	if err != nil {
		return nil, err
	}
	for _, v := range vectors {
		if m.dims == 0 { // only while Open has the model to itself
			m.dims = len(v)
		}
		if len(v) != m.dims {
			return nil, fmt.Errorf("%w: its vectors changed from %d numbers to %d; `kith model pull` takes up the change", ErrWrong, m.dims, len(v))
		}
		norm := math.Sqrt(dot(v, v))
		if math.IsNaN(norm) || math.IsInf(norm, 0) {
			return nil, fmt.Errorf("%w: its vectors are not finite numbers; copy it again, or choose another with `kith model use`", ErrDamaged)
		}
		for i := range v {
			v[i] = float32(float64(v[i]) / max(norm, 1e-30))
		}
	}
	return vectors, nil
}

// calibrate measures how alike the model finds texts that have nothing in common. That is
// near 0 for some models and 0.7 for others.
func (m *Model) calibrate(ctx context.Context) error {
	items, err := m.Items(ctx, []string{
		"The invoice is due at the end of the month.",
		"Knead the dough until it is smooth.",
		"We moved the build to a faster server.",
		"My sister plays the cello in an orchestra.",
		"The river floods the valley every spring.",
		"Take one tablet after each meal.",
	})
	if err != nil {
		return err
	}
	queries, err := m.embed(ctx, []string{
		"who won the football match?", "how far away is the moon", "train times to the airport",
		"why do cats purr?", "history of the roman empire",
	}, true)
	if err != nil {
		return err
	}
	var sum, squares float64
	for _, q := range queries {
		for _, item := range items {
			cosine := dot(q, item)
			sum, squares = sum+cosine, squares+cosine*cosine
		}
	}
	n := float64(len(queries) * len(items))
	mean := sum / n
	m.unrelated = float32(mean + 3*math.Sqrt(max(0, squares/n-mean*mean)))
	return nil
}

func dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}
