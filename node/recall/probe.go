package recall

import (
	"math"
	"slices"
)

const backgroundSize = 128

// A probe is the query in one model's space.
type probe struct {
	space *space
	plain []float32 // as the model gave it
	// aimed is less what all docs in view have in common. Bland docs lie near
	// that centre, and would otherwise be near every query.
	aimed    []float32
	centring float32 // how much of the centre goes

	// How near the query is to docs in general. Models, and questions, differ
	// too much for a bare cosine to rank by.
	mean, spread float32

	scratch   slot
	standings map[uint32]float32
}

func newProbe(sp *space, unit []float32) *probe {
	return &probe{space: sp, plain: unit, centring: 1, scratch: make(slot, sp.file.slotSize()), standings: make(map[uint32]float32, 1024)}
}

// aim measures the background on some of the docs in sample. A few imagined
// unrelated docs steady the estimates in a very small pack.
func (p *probe) aim(sample []uint32) {
	sample = slices.DeleteFunc(slices.Clone(sample), func(doc uint32) bool { return !p.space.has(doc) })
	var slots []slot
	for i := range min(len(sample), backgroundSize) {
		s := make(slot, len(p.scratch))
		if p.space.read(sample[i*len(sample)/min(len(sample), backgroundSize)], s) {
			slots = append(slots, s)
		}
	}
	met := float32(len(slots))
	pull := p.centring * float32(len(sample)) / float32(len(sample)+50)
	p.aimed = slices.Clone(p.plain)
	for _, s := range slots {
		s.addTo(p.aimed, -pull/met)
	}

	const imagined = 8
	unrelated := p.space.model.Unrelated()
	usualSpread := 0.1 * (1 - unrelated)
	usual := (unrelated - 2*usualSpread) * (1 - pull)
	sum, squares := imagined*usual, imagined*(usual*usual+usualSpread*usualSpread)
	for _, s := range slots {
		near := s.dot(p.aimed)
		sum, squares = sum+near, squares+near*near
	}
	p.mean = sum / (met + imagined)
	p.spread = float32(math.Sqrt(float64(max(squares/(met+imagined)-p.mean*p.mean, usualSpread*usualSpread/4))))
}

// standing is how many standard deviations nearer a doc is than the rest.
func (p *probe) standing(doc uint32) (float32, bool) {
	z, ok := p.standings[doc]
	if !ok && p.space.read(doc, p.scratch) {
		z, ok = (p.scratch.dot(p.aimed)-p.mean)/p.spread, true
		p.standings[doc] = z
	}
	return z, ok
}

// margin is where a doc's plain cosine lies from unrelated, at 0, to the same, at 1.
func (p *probe) margin(doc uint32) float32 {
	if !p.space.read(doc, p.scratch) {
		return 0
	}
	unrelated := p.space.model.Unrelated()
	return (p.scratch.dot(p.plain) - unrelated) / (1 - unrelated)
}
