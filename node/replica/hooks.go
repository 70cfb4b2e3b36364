package replica

import (
	"iter"

	"kith/ontology"
)

// RowAt returns the item at a place in the order of arrival, if the view has it.
func (v *View) RowAt(n int) (Row, bool) {
	if n >= len(v.rows) {
		return Row{}, false
	}
	return v.rows[n].load(), true
}

// Holds reports whether f holds for an item's class, without reading its record.
func (v *View) Holds(id ontology.ID, f func(*Class) bool) bool {
	n, ok := v.finder.row(id)
	return ok && n < len(v.rows) && f(v.rows[n].class.Load())
}

// OnCommit runs f if the transaction commits, before the next one begins.
func (tx *Tx) OnCommit(f func()) { tx.committed = append(tx.committed, f) }

// A Voted entry is feedback, with what is common to its targets in Event.
type Voted struct {
	ontology.Event
	Verdict ontology.Verdict
	Targets []ontology.Target
}

// RowsBackward is [View.Rows] from the last to come, with each one's place.
func (v *View) RowsBackward(f func(*Class) bool) iter.Seq2[int, Row] {
	return func(yield func(int, Row) bool) {
		keep, left := PerClass(v, f), v.Count(f)
		for i := len(v.rows) - 1; i >= 0 && left > 0; i-- {
			if class := v.rows[i].class.Load(); keep(class) && !yield(i, Row{v.rows[i].id, v.rows[i].at.Load(), class}) {
				return
			}
		}
	}
}
