package node

import (
	"context"
	"math"

	"kith/ontology"
)

// Decisions lists decisions, dead ends and lessons, the weightiest first.
func Decisions(ctx context.Context, s *Session, req WorkRequest) (Listed, error) {
	return s.list(ctx, s.decisions(), req)
}

// decisions ranks by review, by what has helped, and by how much later work
// rests on one. Age only breaks ties: an old decision is still the decision.
func (s *Session) decisions() ranking {
	worth := s.worth()
	return ranking{
		holds: func(st *ontology.Standing) bool {
			return st.Tier != ontology.Wisdom && (st.Kind == ontology.Decision || st.Kind == ontology.DeadEnd || st.Kind == ontology.Lesson)
		},
		rank: func(id ontology.ID, st *ontology.Standing, cited int) float32 {
			rank := prior(st) * worth(id)
			if cited > 0 {
				rank *= 1 + 0.2*float32(math.Log2(float64(1+cited)))
			}
			return rank
		},
	}
}
