package recall

import (
	"cmp"
	"slices"
)

// A candidate is a doc that the signals will score.
type candidate struct {
	doc uint32
	*facts
	near  [len(offsets)]*candidate // nil where the turn is missing, hidden or no candidate
	match []float32                // for each query term, its count here, scaled by length
	named bool                     // the query names its speaker or author
	score float32
}

// offsets are the turns that count as neighbours.
var offsets = [...]int32{-2, -1, 1, 2}

func (s *search) nominate(doc uint32) {
	if _, ok := s.byDoc[doc]; !ok {
		s.byDoc[doc] = len(s.candidates)
		s.candidates = append(s.candidates, candidate{doc: doc, facts: &s.x.docs[doc]})
	}
}

// nominateNeighbours adds the turns around each candidate, since an answer
// often shares no word with the question, and links them. It comes last.
func (s *search) nominateNeighbours() {
	for _, c := range s.candidates {
		for _, offset := range offsets {
			if c.thread == 0 {
				break
			}
			if doc, ok := s.x.places[c.place(offset)]; ok && s.sees(doc) {
				s.nominate(doc)
			}
		}
	}
	at := make(map[place]*candidate, len(s.candidates))
	for i := range s.candidates {
		if c := &s.candidates[i]; c.thread != 0 {
			at[c.place(0)] = c
		}
	}
	for i := range s.candidates {
		if c := &s.candidates[i]; c.thread != 0 {
			for n, offset := range offsets {
				c.near[n] = at[c.place(offset)]
			}
		}
	}
}

// A shortlist keeps the best of the docs offered to it.
type shortlist struct {
	size  int
	floor float32 // an offer at or below it cannot get in
	best  []offer
}

type offer struct {
	doc   uint32
	score float32
}

func (l *shortlist) offer(doc uint32, score float32) {
	if l.best = append(l.best, offer{doc, score}); len(l.best) >= 2*l.size {
		l.trim()
	}
}

func (l *shortlist) trim() []offer {
	slices.SortFunc(l.best, func(a, b offer) int {
		if a.score != b.score {
			return cmp.Compare(b.score, a.score)
		}
		return cmp.Compare(b.doc, a.doc)
	})
	if len(l.best) >= l.size {
		l.best = l.best[:l.size]
		l.floor = l.best[l.size-1].score
	}
	return l.best
}
