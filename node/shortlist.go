package node

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"kith/node/recall"
	"kith/node/replica"
	"kith/ontology"
)

// WorkRequest picks the part of memory that a piece of work needs.
type WorkRequest struct {
	Pack   string `json:"pack,omitempty"`
	Thread string `json:"thread,omitempty"`
	// Query puts first what bears on it.
	Query string `json:"query,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

func (req *WorkRequest) check() error {
	req.Thread, req.Query = strings.TrimSpace(req.Thread), strings.TrimSpace(req.Query)
	switch {
	case len(req.Query) > MaxQuery:
		return Usage.Errorf("the query is %d bytes and the limit is %d; shorten it", len(req.Query), MaxQuery)
	case req.Limit < 0 || req.Limit > MaxResults:
		return Usage.Errorf("the limit must be from 1 to %d", MaxResults)
	}
	return nil
}

// A pick is an item with its rank. Of equals, the higher order comes first.
type pick struct {
	replica.Row
	st    *ontology.Standing
	rank  float32
	order [2]int64
}

func comparePicks(a, b pick) int {
	return cmp.Or(cmp.Compare(b.rank, a.rank), slices.Compare(b.order[:], a.order[:]))
}

// A shortlist keeps the best of the items offered to it, and counts them all.
type shortlist struct {
	size, offered int
	picks         []pick
	full          bool // the first size picks are in order
}

func (l *shortlist) offer(p pick) {
	if l.offered++; l.full && comparePicks(p, l.picks[l.size-1]) >= 0 {
		return
	}
	if l.picks = append(l.picks, p); len(l.picks) >= 2*l.size {
		l.best()
	}
}

func (l *shortlist) best() []pick {
	slices.SortFunc(l.picks, comparePicks)
	l.picks, l.full = l.picks[:min(len(l.picks), l.size)], len(l.picks) >= l.size
	return l.picks
}

// A ranking says which items belong in a list, and how they rank, without their text.
type ranking struct {
	holds func(*ontology.Standing) bool
	rank  func(id ontology.ID, st *ontology.Standing, cited int) float32
	order order
}

// An order breaks the ties of a ranking.
type order bool

const (
	newestFirst order = false
	oldestFirst order = true
)

// of goes by the time, since items from two devices may come in any order, and then by arrival.
func (o order) of(n int, row replica.Row) [2]int64 {
	if o == oldestFirst {
		return [2]int64{-row.At, -int64(n)}
	}
	return [2]int64{row.At, int64(n)}
}

// ranked returns the standing through which a class's items are in a ranking, or nil.
func (s *Session) ranked(r ranking) func(*replica.Class) *ontology.Standing {
	return func(c *replica.Class) *ontology.Standing {
		if st := s.recallable(c); st != nil && r.holds(st) {
			return st
		}
		return nil
	}
}

// shortlist ranks what the caller may recall, in one thread unless t is nil.
func (s *Session) shortlist(r ranking, t *thread, size int) *shortlist {
	standing := replica.PerClass(s.view, s.ranked(r))
	rows, cited := s.view.RowsBackward(func(c *replica.Class) bool { return standing(c) != nil }), map[ontology.ID]int(nil)
	if t != nil {
		rows, cited = slices.Backward(t.rows), t.cited
	}
	list := &shortlist{size: size}
	for n, row := range rows {
		if st := standing(row.Class); st != nil && !s.withheld(row.ID) {
			list.offer(pick{row, st, r.rank(row.ID, st, cited[row.ID]), r.order.of(n, row)})
		}
	}
	return list
}

// threadOf returns the thread that a request names, or nil.
func (s *Session) threadOf(req *WorkRequest) (*thread, error) {
	if req.Thread == "" {
		return nil, nil
	}
	t, err := s.thread(blindThread(s.view, req.Thread))
	return &t, err
}

// relevantFirst puts the items of a ranking that match a query before the rest of its shortlist.
func (s *Session) relevantFirst(ctx context.Context, query string, r ranking, t *thread, list *shortlist) ([]pick, error) {
	if query == "" || list.offered == 0 {
		return list.best(), nil
	}
	standing, err := s.underRules(replica.PerDoc(s.view, s.ranked(r)), "")
	if err != nil {
		return nil, err
	}
	view := s.view
	sc := &scope{view, standing}
	if t != nil {
		within := make(map[ontology.ID]bool, len(t.rows))
		for _, row := range t.rows {
			within[row.ID] = true
		}
		sc.of = func(doc uint32) *ontology.Standing {
			if st := standing(doc); st != nil && within[view.Doc(doc).ID] {
				return st
			}
			return nil
		}
	}
	hits, err := s.hits(ctx, sc, recall.Query{Text: query, Limit: min(list.size, 24)})
	var picks []pick
	for _, hit := range hits {
		if st := sc.of(hit.Doc); st != nil {
			picks = append(picks, pick{Row: sc.view.Doc(hit.Doc), st: st})
		}
	}
	matched := picks
	for _, p := range list.best() {
		if len(picks) < list.size && !slices.ContainsFunc(matched, func(m pick) bool { return m.ID == p.ID }) {
			picks = append(picks, p)
		}
	}
	return picks, err
}

// Listed holds the first items of a ranked list, and how many it has in all.
type Listed struct {
	Items []Item `json:"items"`
	Total int    `json:"total"`
}

const defaultListed = 20

func (s *Session) list(ctx context.Context, r ranking, req WorkRequest) (Listed, error) {
	out := Listed{Items: []Item{}}
	if err := cmp.Or(req.check(), s.narrow(req.Pack)); err != nil {
		return out, err
	}
	t, err := s.threadOf(&req)
	if err != nil {
		return out, err
	}
	list := s.shortlist(r, t, cmp.Or(req.Limit, defaultListed))
	picks, err := s.relevantFirst(ctx, req.Query, r, t, list)
	for i := 0; err == nil && i < len(picks); i++ {
		var it Item
		it, _, err = s.show(picks[i].ID, picks[i].At, picks[i].st)
		if err == nil {
			err = s.warn(&it, picks[i].st)
		}
		out.Items = append(out.Items, it)
	}
	out.Total = list.offered
	return out, err
}
