package dream

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kith/node/recall"
	"kith/ontology"
)

// The size of a digest.
const (
	// LeastDigested is how many notes make a thread worth folding.
	LeastDigested = 5
	digestLines   = 6
	digestLine    = 160 // bytes
)

// A Note is an item that a digest or a skill is made from.
type Note struct {
	ID ontology.ID
	*ontology.Item
	// Weight is how much it has been cited, or has helped.
	Weight float32
}

var labels = map[ontology.Kind]string{ontology.Decision: "Decided: ", ontology.DeadEnd: "Dead end: ", ontology.Lesson: "Lesson: "}

// Digest folds a thread's notes, given in order. It quotes the weightiest and
// the last, which says how the work ended, and cites them all. It adds no claim of its own.
func Digest(notes []Note) ontology.Item {
	last := notes[len(notes)-1]
	weight := func(i int) float32 {
		w := notes[i].Weight
		if labels[notes[i].Kind] != "" {
			w += 2
		}
		if i == len(notes)-1 {
			w += 100
		}
		return w
	}
	order := make([]int, len(notes))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(b, a)) })

	it := ontology.Item{Kind: ontology.Fact, Thread: last.Thread, Key: clip("digest of "+last.Thread, digestLine), At: last.At}
	for _, i := range order[:min(len(order), ontology.MaxEvidence)] {
		it.Evidence = append(it.Evidence, notes[i].ID)
	}
	it.Text = fmt.Sprintf("Digest of %s, from %d notes:", clip(last.Thread, digestLine), len(notes))
	for _, i := range slices.Sorted(slices.Values(order[:min(digestLines, len(order)/2+1)])) {
		it.Text += "\n- " + labels[notes[i].Kind] + clip(notes[i].Text, digestLine)
	}
	return it
}

// clip returns the start of a text, on one line.
func clip(text string, size int) string {
	return recall.Excerpt(strings.Join(strings.Fields(text), " "), "", size)
}
