package recall

import (
	"math"
	"slices"
	"sync"
)

// BM25's parameters. Memories are short, so length counts for little.
const (
	k1 = 0.9
	b  = 0.3
)

const (
	maxQueryTerms = 64
	wordNominees  = 80
)

// A queryTerm is a term of the query, with the visible docs that hold it.
type queryTerm struct {
	token
	holders postings
	name    bool    // it names a speaker or an author
	weight  float32 // its part of the query; the weights sum to 1
}

func (s *search) visible(term string) postings {
	all := s.x.terms[term]
	if all == nil {
		return nil
	}
	kept := make(postings, 0, len(*all))
	for _, p := range *all {
		if s.Allow(p.doc()) {
			kept = append(kept, p)
		}
	}
	return kept
}

func (s *search) readTerms() {
	var tokens []token
	seen := map[string]bool{}
	new(analyzer).scan(s.Text, func(t token) {
		if !seen[t.term] {
			seen[t.term] = true
			tokens = append(tokens, t)
		}
	})
	if slices.ContainsFunc(tokens, func(t token) bool { return !t.stop }) {
		tokens = slices.DeleteFunc(tokens, func(t token) bool { return t.stop })
	}
	for _, t := range tokens[:min(len(tokens), maxQueryTerms)] {
		s.terms = append(s.terms, queryTerm{token: t, holders: s.visible(t.term)})
	}
	var sum float32
	for i := range s.terms {
		t := &s.terms[i]
		held := float64(len(t.holders))
		t.weight = float32(math.Log(1 + (max(float64(s.view.size), held)-held+0.5)/(held+0.5)))
		sum += t.weight
	}
	for i := range s.terms {
		s.terms[i].weight /= sum
	}
}

func (s *search) scaled(count uint32, f *facts) float32 {
	return float32(count) / (1 - b + b*float32(f.length)/s.view.meanLength)
}

func saturate(count float32) float32 { return count * (k1 + 1) / (count + k1) }

// tallies are arrays of zeros, one per doc, kept between searches.
var tallies = sync.Pool{New: func() any { return new([]float32) }}

func (s *search) nominateByWords() {
	pooled := tallies.Get().(*[]float32)
	defer tallies.Put(pooled)
	if len(*pooled) < len(s.x.docs) {
		*pooled = make([]float32, cap(s.x.docs))
	}
	tally := *pooled
	for _, t := range s.terms {
		for _, p := range t.holders {
			tally[p.doc()] += t.weight * saturate(s.scaled(p.count(), &s.x.docs[p.doc()]))
		}
	}
	list := shortlist{size: max(wordNominees, 2*s.Limit)}
	for _, t := range s.terms {
		for _, p := range slices.Backward(t.holders) {
			if score := tally[p.doc()]; score > list.floor {
				list.offer(p.doc(), score)
			}
			tally[p.doc()] = 0
		}
	}
	for _, o := range list.trim() {
		s.nominate(o.doc)
	}
}

func (s *search) matchTerms() {
	matches := make([]float32, len(s.candidates)*len(s.terms))
	for i := range s.candidates {
		c := &s.candidates[i]
		c.match, matches = matches[:len(s.terms)], matches[len(s.terms):]
		for n, t := range s.terms {
			c.match[n] = s.scaled(t.holders.count(c.doc), c.facts)
		}
	}
}

func (s *search) words(c *candidate) (sum float32) {
	for n, t := range s.terms {
		sum += t.weight * saturate(c.match[n])
	}
	return sum
}

var lends = [len(offsets)]float32{0.2, 0.5, 0.25, 0.2}

func (s *search) neighbours(c *candidate) (sum float32) {
	for n, other := range c.near {
		if other != nil {
			sum += lends[n] * s.words(other)
		}
	}
	return sum
}

func (s *search) score(c *candidate, parts *[]Part) float32 {
	words, neighbours := s.words(c), s.neighbours(c)
	score := (words + neighbours) * s.Weight(c.doc)
	if parts != nil {
		*parts = []Part{{"words", words}, {"neighbours", neighbours}, {"tier and kind", score - words - neighbours}}
	}
	return score
}
