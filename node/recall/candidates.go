package recall

import (
	"math"
	"slices"
)

// A candidate is a doc that the signals will score.
type candidate struct {
	doc uint32
	*facts
	near  [len(offsets)]*candidate // nil where the turn is missing, hidden or no candidate
	topic *topic                   // nil outside a thread

	match    []float32 // for each query term, its count here, scaled by length
	coverage float32   // the part of the query that it accounts for
	matched  int       // query terms that it holds
	meaning  float32   // its nearness to the query, on the scale of words

	embedded         bool
	relevance, score float32
}

func (s *search) nominate(doc uint32) {
	if _, ok := s.byDoc[doc]; !ok {
		s.byDoc[doc] = len(s.candidates)
		s.candidates = append(s.candidates, candidate{doc: doc, facts: &s.x.docs[doc]})
	}
}

// A shortlist keeps the best of the docs offered to it. It takes only a few
// copies of one text, which could otherwise crowd out all the rest.
type shortlist struct {
	docs         []facts
	size, copies int
	floor        float32 // an offer at or below it cannot get in
	best         []offer
	seen         map[uint32]int // copies of each gist, while trimming
}

// An offer is a positive score above a doc's number. As an integer it sorts
// by score and then by age, and several times faster than a struct would.
type offer uint64

func (o offer) doc() uint32    { return uint32(o) }
func (o offer) score() float32 { return math.Float32frombits(uint32(o >> 32)) }

func (s *search) shortlist(size int) *shortlist {
	size = min(max(size, 2*s.Limit), len(s.x.docs))
	l := &shortlist{docs: s.x.docs, size: size, copies: 3, best: make([]offer, 0, 2*size), seen: map[uint32]int{}}
	if s.AllRanks {
		l.copies = max(l.copies, s.Limit)
	}
	return l
}

func (l *shortlist) offer(doc uint32, score float32) {
	if score <= l.floor {
		return
	}
	if l.best = append(l.best, offer(math.Float32bits(score))<<32|offer(doc)); len(l.best) >= 2*l.size {
		l.trim()
	}
}

func (l *shortlist) trim() []offer {
	slices.Sort(l.best)
	slices.Reverse(l.best)
	clear(l.seen)
	kept := l.best[:0]
	for _, o := range l.best {
		gist := l.docs[o.doc()].gist
		if l.seen[gist]++; l.seen[gist] > l.copies {
			continue
		}
		if kept = append(kept, o); len(kept) == l.size {
			l.floor = o.score()
			break
		}
	}
	l.best = kept
	return kept
}
