package recall

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

const (
	meaningNominees = 48
	rescored        = 256 // docs whose full vector is read, of those with the nearest signs
	backgroundSize  = 128
	meaningWeight   = 0.15 // of a full match in words, for each standard deviation
)

// A probe is the query in one model's space.
type probe struct {
	space   *space
	vector  []float32
	slot    []byte
	cosines map[uint32]float32

	// How near the query is to docs in general. Models, and questions, differ
	// too much for a bare cosine to mean anything.
	mean, spread float32
}

func (s *search) embedQuery(ctx context.Context) {
	s.x.mu.RLock()
	sp := s.x.answering
	useless := sp == nil || sp.count == 0
	s.x.mu.RUnlock()
	if useless || len(tokensOf(s.Text)) == 0 {
		return
	}
	s.x.models.query.try(ctx, func(ctx context.Context) error {
		vector, err := sp.model.Query(ctx, s.firstPerson())
		if err == nil {
			vector, err = sp.unit(vector)
		}
		if err == nil && slices.ContainsFunc(vector, func(v float32) bool { return v != 0 }) {
			s.probe = &probe{space: sp, vector: vector, slot: make([]byte, sp.file.slotSize()), cosines: make(map[uint32]float32, 1024)}
		}
		return err
	})
}

func (p *probe) cosine(doc uint32) (float32, bool) {
	cosine, ok := p.cosines[doc]
	if !ok {
		if cosine, ok = p.space.cosine(doc, p.vector, p.slot); ok {
			p.cosines[doc] = cosine
		}
	}
	return cosine, ok
}

func (s *search) nominateByMeaning() {
	if s.probe == nil {
		return
	}
	list := s.shortlist(meaningNominees)
	for _, o := range s.nearestSigns() {
		if cosine, ok := s.probe.cosine(o.doc); ok {
			list.offer(o.doc, 1+cosine)
		}
	}
	for _, o := range list.trim() {
		s.nominate(o.doc)
	}
}

// nearestSigns scans every doc for agreement with the query's signs. The
// query's larger components count threefold, which halves the error.
func (s *search) nearestSigns() []offer {
	sp, vector := s.probe.space, s.probe.vector
	sizes := make([]float32, len(vector))
	for i, v := range vector {
		sizes[i] = max(v, -v)
	}
	large := slices.Sorted(slices.Values(sizes))[len(sizes)*3/5]
	words := sp.words()
	signs, heavy := make([]uint64, words), make([]uint64, words)
	for i, v := range vector {
		if v < 0 {
			signs[i/64] |= 1 << (i % 64)
		}
		if sizes[i] >= large {
			heavy[i/64] |= 1 << (i % 64)
		}
	}

	list := s.shortlist(rescored + int(s.view.size)/2048)
	for doc := len(sp.held) - 1; doc >= 0; doc-- {
		agreement := 3 * len(vector)
		for w, word := range sp.signs[doc*words:][:len(signs)] {
			differ := word ^ signs[w]
			agreement -= bits.OnesCount64(differ) + 2*bits.OnesCount64(differ&heavy[w])
		}
		if score := float32(agreement); score > list.floor && sp.held[doc] && s.Allow(uint32(doc)) {
			list.offer(uint32(doc), score)
		}
	}
	return list.trim()
}

// measureBackground estimates the mean and spread of the query's cosines. A
// few imagined unrelated docs steady both in a very small pack.
func (p *probe) measureBackground(sample []uint32) {
	const imagined = 8
	unrelated := p.space.model.Unrelated()
	usualSpread := 0.1 * (1 - unrelated)
	usual := unrelated - 2*usualSpread
	var n, sum, squares float32
	for i := range min(len(sample), backgroundSize) {
		if cosine, ok := p.cosine(sample[i*len(sample)/min(len(sample), backgroundSize)]); ok {
			n, sum, squares = n+1, sum+cosine, squares+cosine*cosine
		}
	}
	n, sum, squares = n+imagined, sum+imagined*usual, squares+imagined*(usual*usual+usualSpread*usualSpread)
	p.mean = sum / n
	p.spread = float32(math.Sqrt(float64(squares/n - p.mean*p.mean)))
}

// distrustWords lowers the weight of words when no doc holds much of the
// query. The asker then has other words than the writer, and a stray match
// would bury the paraphrase.
func (s *search) distrustWords() {
	var best float32
	for i := range s.candidates {
		best = max(best, s.candidates[i].coverage)
	}
	for i := range s.terms {
		s.terms[i].weight *= min(max((best-0.15)/0.4, 0.2), 1)
	}
}

func (s *search) matchMeaning() {
	if s.probe == nil {
		return
	}
	s.probe.measureBackground(s.view.sample)
	s.distrustWords()
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.cosine, c.embedded = s.probe.cosine(c.doc); c.embedded {
			c.meaning = meaningWeight * max(0, (c.cosine-s.probe.mean)/s.probe.spread-0.5)
		} else {
			// A doc that waits for its vector must not lose to those that have one.
			c.meaning = meaningWeight * 5 * s.words(c, 0)
		}
	}
}

func (s *search) meaning(c *candidate, _ float32) float32 { return c.meaning }
