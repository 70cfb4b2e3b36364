package recall

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// DefaultLimit is the number of hits for a query that sets none.
const DefaultLimit = 10

// A Query is a question and the docs that it may see. Its functions run under
// the index's read lock.
type Query struct {
	Text     string // only ever text: there is no syntax
	Limit    int
	AllRanks bool // no relevance cut-off, and near-duplicates stay
	Now      time.Time

	// Allow decides which docs exist for this query; nil allows all. The
	// others take no place, lend nothing, and count in no statistic.
	Allow func(doc uint32) bool
	// Weight is the prior for a doc's tier and kind, around 1. It may be nil.
	Weight func(doc uint32) float32
}

// A Hit is a doc that was found.
type Hit struct {
	Doc   uint32
	Score float32
	Parts []Part
}

// A Part is what one signal added to a score, or took from it. A hit's parts
// sum to its score.
type Part struct {
	Signal string  `json:"signal"`
	Share  float32 `json:"share"`
}

// A search is the state of one query. Words nominate a few hundred
// candidates, and the signals then score only those.
type search struct {
	Query
	x *Index

	view       view
	terms      []queryTerm
	candidates []candidate
	byDoc      map[uint32]int
}

// Search returns the best docs, best first.
func (x *Index) Search(ctx context.Context, q Query) ([]Hit, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if q.Limit <= 0 {
		q.Limit = DefaultLimit
	}
	if q.Allow == nil {
		q.Allow = func(uint32) bool { return true }
	}
	if q.Weight == nil {
		q.Weight = func(uint32) float32 { return 1 }
	}
	s := &search{Query: q, x: x, byDoc: map[uint32]int{}}

	x.mu.RLock()
	defer x.mu.RUnlock()
	s.view = s.survey()
	s.readTerms()
	s.nominateByWords()
	s.nominateNeighbours()
	s.matchTerms()
	return s.rank(), nil
}

func (s *search) sees(doc uint32) bool { return s.Allow(doc) && s.x.docs[doc].length > 0 }

func (s *search) rank() []Hit {
	var hits []Hit
	for i := range s.candidates {
		c := &s.candidates[i]
		if c.score = s.score(c, nil); c.score > 0 {
			hits = append(hits, Hit{Doc: c.doc, Score: c.score})
		}
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(b.Doc, a.Doc)) })
	hits = hits[:min(len(hits), s.Limit)]
	for i := range hits {
		s.score(&s.candidates[s.byDoc[hits[i].Doc]], &hits[i].Parts)
	}
	return hits
}
