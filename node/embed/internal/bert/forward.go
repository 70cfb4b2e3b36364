package bert

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"kith/node/embed/internal/matmul"
)

// batchPieces is how many pieces share one pass over the weights: enough to hide the
// reading of them, few enough to stay in the processor's cache.
const batchPieces = 128

// workers leaves half of a larger machine to its owner.
func workers() int { return min(max(runtime.GOMAXPROCS(0)/2, 2), 4) }

// Run encodes the sequences and calls each, perhaps concurrently, with the index of one and
// its states: a row of Hidden numbers per piece, valid during the call. A sequence's
// states do not depend on the others.
func (e *Encoder) Run(ctx context.Context, sequences []Sequence, each func(i int, states []float32)) error {
	var group errgroup.Group
	group.SetLimit(workers())
	left := 0
	for _, s := range sequences {
		left += len(s.ids)
	}
	// Each worker gets as many batches as the others, of about one size, so that none waits.
	batches := matmul.Pad(left, batchPieces*workers()) / batchPieces
	for next := 0; next < len(sequences); batches-- {
		first, pieces := next, 0
		for ; next < len(sequences) && pieces*batches < left; next++ {
			pieces += len(sequences[next].ids)
		}
		left -= pieces
		batch := sequences[first:next]
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			p, _ := e.scratch.Get().(*pass)
			if p == nil {
				p = &pass{Encoder: e, buf: make([]byte, 4*e.Hidden)}
			}
			defer e.scratch.Put(p)
			states, err := p.forward(batch, pieces)
			if err != nil {
				return err
			}
			for i, s := range batch {
				n := len(s.ids) * e.Hidden
				each(first+i, states[:n])
				states = states[n:]
			}
			return nil
		})
	}
	return group.Wait()
}

// Score is a cross-encoder's logit for the states of a pair.
func (e *Encoder) Score(states []float32) float32 {
	var rows matmul.Rows
	out := make([]float32, matmul.TileRows*e.Hidden)
	rows.Set(states, 1, e.Hidden, e.Hidden)
	matmul.Mul(out, e.Hidden, &rows, e.pooler)
	for i, v := range out[:e.Hidden] {
		out[i] = float32(math.Tanh(float64(v)))
	}
	rows.Set(out, 1, e.Hidden, e.Hidden)
	matmul.Mul(out, e.Hidden, &rows, e.classifier)
	return out[0]
}

// A pass holds the buffers of one batch on its way through the layers.
type pass struct {
	*Encoder
	states, update, wide, scores, column []float32

	rows    matmul.Rows
	columns matmul.Columns
	buf     []byte
}

func (p *pass) forward(batch []Sequence, pieces int) ([]float32, error) {
	h, padded := p.Hidden, pieces+matmul.TileRows
	p.states, p.update = resize(p.states, pieces*h), resize(p.update, padded*h)
	p.wide = resize(p.wide, padded*max(3*h, p.Inner))
	if err := p.lookUp(batch); err != nil {
		return nil, err
	}
	dense := func(out []float32, outputs int, in []float32, inputs int, weights *matmul.Columns) {
		p.rows.Set(in, pieces, inputs, inputs)
		matmul.Mul(out, outputs, &p.rows, weights)
	}
	for _, l := range p.layers {
		dense(p.wide, 3*h, p.states, h, l.queryKeyValue)
		// In order, since each sequence's padding spills into the next one's rows.
		at := 0
		for _, s := range batch {
			p.attend(p.update[at*h:], p.wide[at*3*h:], len(s.ids))
			at += len(s.ids)
		}
		dense(p.update, h, p.update, h, l.mix)
		l.mixNorm.add(p.states, p.update)

		dense(p.wide, p.Inner, p.states, h, l.up)
		gelu(p.wide[:pieces*p.Inner])
		dense(p.update, h, p.wide, p.Inner, l.down)
		l.downNorm.add(p.states, p.update)
	}
	return p.states, nil
}

// lookUp sets the states to each piece's embedding, with its position and segment.
func (p *pass) lookUp(batch []Sequence) error {
	h, at := p.Hidden, 0
	for _, s := range batch {
		for position, id := range s.ids {
			if err := p.weights.read(p.states[at:][:h], p.words+int64(id)*int64(4*h), p.buf); err != nil {
				return err
			}
			segment := p.segments[:h]
			if position >= s.second {
				segment = p.segments[h:]
			}
			for i, v := range p.positions[position*h:][:h] {
				p.update[at+i] = v + segment[i]
			}
			at += h
		}
	}
	p.norm.add(p.states, p.update)
	return nil
}

// attend is self-attention over n rows of in, each a query, a key and a value side by side.
func (p *pass) attend(out, in []float32, n int) {
	h, size := p.Hidden, p.Hidden/p.Heads
	stride := matmul.Pad(n, matmul.TileColumns)
	p.scores, p.column = resize(p.scores, matmul.Pad(n, matmul.TileRows)*stride), resize(p.column, n)
	scale := float32(1 / math.Sqrt(float64(size)))
	for head := 0; head < h; head += size {
		queries, keys, values := in[head:], in[h+head:], in[2*h+head:]

		p.rows.Set(queries, n, size, 3*h)
		p.columns.Reset(n, size)
		for j := range n {
			p.columns.Set(j, keys[j*3*h:][:size])
		}
		matmul.Mul(p.scores, stride, &p.rows, &p.columns)
		for i := range n {
			softmax(p.scores[i*stride:][:n], scale)
		}

		p.rows.Set(p.scores, n, n, stride)
		p.columns.Reset(size, n)
		for j := range size {
			for i := range p.column {
				p.column[i] = values[i*3*h+j]
			}
			p.columns.Set(j, p.column)
		}
		matmul.Mul(out[head:], h, &p.rows, &p.columns)
	}
}

func resize(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }
