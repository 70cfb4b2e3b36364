package recall

import (
	"cmp"
	"slices"
)

const (
	keepShare      = 0.33 // of the best candidate's relevance
	enoughCoverage = 0.3
	longQuery      = 6 // terms; of a longer query nobody expects all
)

// cutOff drops the candidates that are far behind the best. If not even one
// is evidently about the query, the best is only the least bad, and all go.
func (s *search) cutOff(ranked []*candidate) []*candidate {
	expected := s.expectedWeight()
	if !slices.ContainsFunc(ranked, func(c *candidate) bool { return s.evident(c, s.covered(c)/expected) }) {
		return nil
	}
	var best float32
	for _, c := range ranked {
		best = max(best, c.relevance)
	}
	return slices.DeleteFunc(ranked, func(c *candidate) bool { return c.relevance < keepShare*best })
}

// expectedWeight is the weight of the query's rarest terms.
func (s *search) expectedWeight() float32 {
	terms := slices.SortedFunc(slices.Values(s.terms), func(a, b queryTerm) int { return cmp.Compare(b.weight, a.weight) })
	sum := float32(1e-6)
	for _, t := range terms[:min(len(terms), longQuery)] {
		sum += t.weight
	}
	return sum
}

// covered is the weight of the query terms that c accounts for. A query that
// is little but a name or a date is answered by that person, or that day.
func (s *search) covered(c *candidate) (weight float32) {
	for n := range s.terms {
		t := &s.terms[n]
		holds := func(other *candidate) bool { return other != nil && other.match[n] > 0 }
		switch {
		case holds(c), t.spoken.count(c.doc) > 0:
			weight += t.weight
		case slices.ContainsFunc(c.near[previous:next+1], holds):
			weight += t.weight / 2
		}
	}
	return weight + 0.35*s.nearness(c.at)
}

func (s *search) evident(c *candidate, coverage float32) bool {
	return coverage >= enoughCoverage || c.embedded && c.cosine >= max(s.probe.space.model.Unrelated()+0.08, s.probe.mean+2*s.probe.spread)
}
