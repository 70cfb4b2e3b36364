package node

import (
	"cmp"
	"context"
	"slices"
	"time"

	"kith/node/replica"
	"kith/ontology"
)

// A Tombstone is what stays of a forgotten item.
type Tombstone struct {
	ID     string       `json:"id"`
	Tier   string       `json:"tier"`
	Pack   string       `json:"pack"`
	At     time.Time    `json:"at"`
	Via    ontology.Via `json:"via"`
	Reason string       `json:"reason,omitempty"`
	Erased bool         `json:"erased"`
}

// Tombstones holds the latest, and counts all.
type Tombstones struct {
	Items []Tombstone `json:"items"`
	Total int         `json:"total"`
}

// ListRequest bounds a log. A limit of zero is the default.
type ListRequest struct {
	Pack  string `json:"pack,omitempty"`
	Limit int    `json:"limit,omitempty"`
}

// Forgotten is the log of what was forgotten, the latest first. Only the person reads the reasons.
func Forgotten(_ context.Context, s *Session, req ListRequest) (Tombstones, error) {
	out := Tombstones{Items: []Tombstone{}}
	if err := s.narrow(req.Pack); err != nil {
		return out, err
	}
	type entry struct {
		id ontology.ID
		st *ontology.Standing
		e  ontology.Event
	}
	var log []entry
	for row := range s.view.Rows(func(c *replica.Class) bool {
		st, _ := s.viewer.Best(c.Standings)
		return st != nil && st.State == ontology.Forgotten
	}) {
		f, err := s.find(row.ID)
		if err != nil {
			return out, err
		}
		last := entry{id: f.ID, st: f.Standing}
		for _, e := range f.Events {
			if e.Action == ontology.Forget && !e.Void && (e.Erase || !last.e.Erase) {
				last.e = e
			}
		}
		log = append(log, last)
	}
	slices.SortStableFunc(log, func(a, b entry) int { return cmp.Compare(b.e.At, a.e.At) })
	out.Total = len(log)
	for _, l := range log[:min(len(log), cmp.Or(max(req.Limit, 0), maxShown))] {
		t := Tombstone{ID: l.id.Short(), Tier: l.st.Tier.String(), Pack: s.view.PackName(l.st.Pack), At: timeOf(l.e.At), Via: l.e.Via, Erased: l.e.Erase}
		if note, err := s.view.Item(l.e.Note); err != nil {
			return out, err
		} else if note != nil && s.isPerson() {
			t.Reason = note.Text
		}
		out.Items = append(out.Items, t)
	}
	return out, nil
}
