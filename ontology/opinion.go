package ontology

// What a member may say of another's item, in the pack's own logs. Neither
// changes where the item stands.
const (
	Endorse Action = "endorse"
	Dispute Action = "dispute"
)

// Opinion reports whether the action is one of those two.
func (a Action) Opinion() bool { return a == Endorse || a == Dispute }

// Opinions returns each member's latest word on the item in a pack. The author's own does not count.
func (r *Record) Opinions(pack PackID) []*Event {
	var standing []*Event
	for i := range r.Events {
		if e := &r.Events[i]; e.Action.Opinion() && e.Pack == pack && !e.Void && e.By != r.Author && !r.overridden(e) {
			standing = append(standing, e)
		}
	}
	return standing
}
