package node

import (
	"slices"
	"strconv"

	"kith/node/replica"
	"kith/ontology"
	"kith/sandbox"
)

const (
	meterPrefix   = "/meter/"   // person: what the rule has admitted of theirs in the last hour
	floodedPrefix = "/flooded/" // item: it came over its author's rate
)

func rateTopic(author ontology.PersonID) string { return "rate/" + author.String() }

// rateOf returns how many of an author's items the rule admits in an hour.
func rateOf(v *replica.View, author ontology.PersonID) int {
	var rates []int
	for _, value := range v.Choice(rateTopic(author)) {
		rate, _ := strconv.Atoi(value) // one that cannot be read admits nothing
		rates = append(rates, rate)
	}
	if rates == nil {
		return sandbox.DefaultRate
	}
	return slices.Min(rates)
}

// A floodgate meters one batch of arrivals. Only the worker that admits by rule has one.
type floodgate struct {
	*Session
	meters  map[ontology.PersonID]*sandbox.Meter
	flooded []ontology.ID
}

// lets counts an arrival, and reports whether it is within its author's rate.
func (g *floodgate) lets(author ontology.PersonID, id ontology.ID) (bool, error) {
	meter := g.meters[author]
	if meter == nil {
		meter = new(sandbox.Meter)
		raw, err := g.store.Get(meterPrefix + author.String())
		if raw != nil {
			err = ontology.Decode(raw, meter)
		}
		if err != nil {
			return false, err
		}
		g.meters[author] = meter
	}
	within := meter.Take(g.now(), rateOf(g.view, author))
	if !within {
		g.flooded = append(g.flooded, id)
	}
	return within, nil
}

// save stores the meters in the transaction that admits, so that a restart resets none.
func (g *floodgate) save(tx *replica.Tx) {
	for author, meter := range g.meters {
		tx.Store.Put(meterPrefix+author.String(), ontology.Encode(meter))
	}
	for _, id := range g.flooded {
		tx.Store.Put(floodedPrefix+id.String(), []byte{1})
	}
}

func (s *Session) flooded(id ontology.ID) (bool, error) {
	mark, err := s.store.Get(floodedPrefix + id.String())
	return mark != nil, err
}
