package node

import (
	"encoding/json"

	"kith/node/recall"
)

const (
	// DefaultBudget is the most tokens in a recall of the default ten results.
	DefaultBudget = 1000
	// leastExcerpt is the room, in tokens, under which a long item is not worth showing in part.
	leastExcerpt = 200
)

// budget returns the most tokens that the answer may take, or 0 for no bound.
// Whoever asks for more results than the default gets room for them.
func (req *RecallRequest) budget() int {
	if req.Budget > 0 || req.AllRanks {
		return req.Budget
	}
	return DefaultBudget * max(req.Limit, recall.DefaultLimit) / recall.DefaultLimit
}

// tokens is the cost of v as JSON, which is longer than any other form that kith gives it.
func tokens(v any) int {
	data, _ := json.Marshal(v) // answers always encode
	return recall.Tokens(string(data))
}

// fit keeps the results that the budget has room for, best first. The first
// that does not fit is cut to an excerpt, if it is the best or there is room for one.
func (r *Recalled) fit(budget int, query string) {
	if budget == 0 {
		return
	}
	all := r.Results
	r.Results, r.Omitted = all[:0], len(all)
	room := budget - tokens(r)
	for i, it := range all {
		signals := it.Signals // an explanation is for a person, and changes no result
		it.Signals = nil
		cost := tokens(&it)
		if cost > room && (i == 0 || room >= leastExcerpt) {
			it, cost = excerptOf(it, query, room)
		}
		if cost > room {
			break
		}
		it.Signals, room = signals, room-cost
		r.Results = append(r.Results, it)
	}
	r.Omitted -= len(r.Results)
}

// excerptOf shortens an item until it costs at most room, or can be no shorter.
func excerptOf(whole Item, query string, room int) (it Item, cost int) {
	it = whole
	it.Cut, it.Excerpt, it.Evidence, it.Thread, it.Key = true, "", nil, "", ""
	for size := 4 * room; ; size = size * 3 / 4 {
		it.Text = recall.Excerpt(whole.Text, query, size)
		it.Why = recall.Excerpt(whole.Why, query, max(size/4, size-len(it.Text)))
		if cost = tokens(&it); cost <= room {
			return it, cost
		}
		if size < 32 {
			break
		}
	}
	// Labels can be long too.
	it.Why, it.Ref, it.Speaker, it.Place, it.Source = "", "", "", "", ""
	return it, tokens(&it)
}
