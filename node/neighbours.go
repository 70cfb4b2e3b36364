package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"kith/node/datalog"
	"kith/node/graph"
	"kith/ontology"
)

// maxNeighbours bounds each list of a neighbourhood.
const maxNeighbours = 50

// A Neighbour is the other end of a relation.
type Neighbour struct {
	Verb   string `json:"verb"`
	Entity string `json:"entity"`
}

// A Neighbourhood is an entity, the relations that lead to it and from it, and the items that mention it.
type Neighbourhood struct {
	Entity  string      `json:"entity"`
	Aliases []string    `json:"aliases,omitempty"`
	In      []Neighbour `json:"in"`
	Out     []Neighbour `json:"out"`
	Items   []Item      `json:"items"`
	// More is set if a list was cut short.
	More bool `json:"more,omitempty"`
}

// Neighbours returns what lies one step from an entity, stated or inferred.
func Neighbours(ctx context.Context, s *Session, name string) (out Neighbourhood, err error) {
	if ontology.Entity(name) == "" || len(name) > ontology.MaxLabel {
		return out, Usage.Errorf("name an entity, in at most %d bytes", ontology.MaxLabel)
	}
	f, program, err := s.reason()
	if err != nil {
		return out, err
	}
	a, err := f.aliased()
	if err != nil {
		return out, err
	}
	out.Entity = a.asked(name)
	out.Aliases = a.others[out.Entity]
	gather := func(list *[]Neighbour, asked pattern, other int) error {
		defer func() {
			slices.SortFunc(*list, func(a, b Neighbour) int { return cmp.Or(cmp.Compare(a.Verb, b.Verb), cmp.Compare(a.Entity, b.Entity)) })
		}()
		return program.Solve(ctx, queryLimits, graph.Relation, []pattern{asked}, func(fact []datalog.Value) bool {
			if len(*list) == maxNeighbours {
				out.More = true
				return false
			}
			*list = append(*list, Neighbour{fmt.Sprint(fact[1]), fmt.Sprint(fact[other])})
			return true
		})
	}
	var showErr error
	err = cmp.Or(gather(&out.In, pattern{nil, nil, out.Entity}, 0), gather(&out.Out, pattern{out.Entity, nil, nil}, 2),
		f.mentions(pattern{nil, out.Entity}, func(fact ...datalog.Value) bool {
			it := f.named(current, fact[0])
			if it == nil || slices.ContainsFunc(out.Items, func(o Item) bool { return o.id == it.ID }) {
				return true
			}
			if len(out.Items) == maxNeighbours {
				out.More = true
				return false
			}
			var shown Item
			shown, _, showErr = s.show(it.ID, it.At, it.st)
			out.Items = append(out.Items, shown)
			return showErr == nil
		}))
	return out, cmp.Or(err, showErr)
}
