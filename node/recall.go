package node

import (
	"context"
	"crypto/rand"
	"strings"

	"kith/node/recall"
	"kith/node/replica"
	"kith/ontology"
)

// The limits of a recall.
const (
	MaxQuery   = 8 << 10 // bytes
	MaxResults = 1000
)

// RecallRequest asks a question.
type RecallRequest struct {
	Query    string `json:"query"`
	Pack     string `json:"pack,omitempty"`
	Limit    int    `json:"limit,omitempty"`
	AllRanks bool   `json:"all_ranks,omitempty"`
}

// Recalled holds the items that answer it, best first.
type Recalled struct {
	RecallID string `json:"recall_id"`
	Results  []Item `json:"results"`
	// Quarantined counts the items that wait for the person in the packs that
	// were searched. If it depended on the query, an agent could guess their text word by word.
	Quarantined int `json:"quarantined,omitempty"`
}

// Recall finds the items that the caller may recall and that match a query.
func Recall(ctx context.Context, s *Session, req RecallRequest) (Recalled, error) {
	switch {
	case strings.TrimSpace(req.Query) == "":
		return Recalled{}, Usage.Errorf("the query is empty; ask a question, or give a few words")
	case len(req.Query) > MaxQuery:
		return Recalled{}, Usage.Errorf("the query is %d bytes and the limit is %d; shorten it", len(req.Query), MaxQuery)
	case req.Limit < 0 || req.Limit > MaxResults:
		return Recalled{}, Usage.Errorf("the limit must be from 1 to %d", MaxResults)
	}
	if err := s.narrow(req.Pack); err != nil {
		return Recalled{}, err
	}
	s.models.awaitLoad(ctx)
	recallable := replica.PerClass(s.view, func(c *replica.Class) *ontology.Standing {
		if st, sight := s.viewer.Best(c.Standings); sight == ontology.Recallable {
			return st
		}
		return nil
	})
	hits, err := s.index.Search(ctx, recall.Query{
		Text: req.Query, Limit: req.Limit, AllRanks: req.AllRanks, Now: s.now(),
		Allow: func(doc uint32) bool { return int(doc) < s.view.Docs() && recallable(s.view.Doc(doc).Class) != nil },
	})
	if err != nil {
		return Recalled{}, err
	}
	out := Recalled{RecallID: strings.ToLower(rand.Text()[:12]), Results: []Item{}, Quarantined: s.view.Count(s.awaitsAdmission)}
	for _, hit := range hits {
		row := s.view.Doc(hit.Doc)
		st := recallable(row.Class)
		if st == nil {
			continue // taken back during the search
		}
		it, _, err := s.show(row.ID, row.At, st)
		if err != nil {
			return Recalled{}, err
		}
		it.Score = hit.Score
		out.Results = append(out.Results, it)
	}
	return out, nil
}
