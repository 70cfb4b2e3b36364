package replica

import "kith/ontology"

// Len returns how many items the view has, for [View.RowAt].
func (v *View) Len() int { return len(v.rows) }

// RowOf returns an item as the catalog has it, if the view has it.
func (v *View) RowOf(id ontology.ID) (Row, bool) {
	n, ok := v.finder.row(id)
	if !ok {
		return Row{}, false
	}
	return v.RowAt(n)
}
