package recall

import "slices"

// A posting is a doc's number above the count of a term in it, which leaves
// room for 268 million docs.
type posting uint32

const (
	countBits = 4
	maxCount  = 1<<countBits - 1
)

func (p posting) doc() uint32   { return uint32(p >> countBits) }
func (p posting) count() uint32 { return uint32(p & maxCount) }

// postings lists the docs that hold one term, in order.
type postings []posting

func (p *postings) add(doc uint32) {
	last := len(*p) - 1
	switch {
	case last < 0 || (*p)[last].doc() != doc:
		*p = append(*p, posting(doc<<countBits|1))
	case (*p)[last].count() < maxCount:
		(*p)[last]++
	}
}

// count says how often doc holds the term.
func (p postings) count(doc uint32) uint32 {
	if i, _ := slices.BinarySearch(p, posting(doc<<countBits)); i < len(p) && p[i].doc() == doc {
		return p[i].count()
	}
	return 0
}
