package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"kith/cmd/internal/words"
	"kith/node"
	"kith/ontology"
)

// A stage is one column of an item's provenance. One with no knots says Missing.
type stage struct {
	Name    string
	Knots   []knot
	Missing string
}

// A knot is one thing that happened, or one source.
type knot struct {
	Who, What string
	At        time.Time
	Link      string
	// Ends marks what took the item out of use, and Private what only someone else can see.
	Ends, Private bool
}

// maxKnots bounds one stage. The history below the graph has every event.
const maxKnots = 4

// graphOf lays an item's story out from its sources to its use.
func graphOf(story *node.Provenance, used *node.Audited) []stage {
	it := &story.Item
	source := stage{Name: "Source", Knots: sources(story), Missing: "Cites nothing"}
	claim := stage{Name: "Claim", Missing: "Not claimed"}
	promotion := stage{Name: "Promotion", Missing: "Not promoted"}
	admission := stage{Name: "Admission", Missing: "Yours, so none is needed"}
	use := stage{Name: "Use", Knots: uses(used), Missing: "No agent here has used it"}
	end := stage{Name: "End"}
	if it.Fingerprint != "" {
		admission.Missing = "Not admitted"
	}
	for _, e := range story.Events {
		k, in := knot{Who: e.By, At: e.At, Ends: e.Void}, &end
		switch e.Action {
		case ontology.Capture:
			k.What, in = "imported it", &source
		case ontology.Assert:
			k.What, in = "wrote it", &claim
			if e.Agent != "" {
				k.Who, k.What = e.Agent, "agent of "+e.By
			}
		case ontology.Promote:
			k.What, in = e.Tier+" in "+e.Pack, &promotion
		case ontology.Admit, ontology.Reject, ontology.Reopen:
			k.What, k.Ends, in = past[e.Action], e.Action == ontology.Reject, &admission
			if e.Via == ontology.ViaRule {
				k.What += ", by rule"
			}
		case ontology.Supersede:
			k.What, k.Link, k.Ends = "replaced it", "item/"+e.Successor, true
		case ontology.Retract, ontology.Withdraw, ontology.Forget:
			k.What, k.Ends = past[e.Action], true
		default:
			continue
		}
		in.Knots = append(in.Knots, k)
	}
	graph := []stage{source, claim, promotion, admission, use}
	if end.Knots != nil {
		graph = append(graph, end)
	}
	for i := range graph {
		if knots := graph[i].Knots; len(knots) > maxKnots {
			graph[i].Knots = append([]knot{{What: fmt.Sprintf("%d more", len(knots)-maxKnots+1)}}, knots[len(knots)-maxKnots+1:]...)
		}
	}
	return graph
}

var past = map[ontology.Action]string{
	ontology.Admit: "admitted it", ontology.Reject: "rejected it", ontology.Reopen: "undid that",
	ontology.Retract: "retracted it", ontology.Withdraw: "withdrew it", ontology.Forget: "forgot it",
}

func sources(story *node.Provenance) (knots []knot) {
	for _, e := range story.Evidence {
		if e.Item == nil {
			knots = append(knots, knot{Who: "Private evidence", What: "held by " + e.HeldBy, Private: true})
		} else {
			knots = append(knots, knot{Who: words.Short(e.ID), What: cmp.Or(e.Item.Tier, string(e.Item.State)), At: e.Item.At, Link: "item/" + e.ID})
		}
	}
	return knots
}

func uses(used *node.Audited) (knots []knot) {
	times, last := map[string]int{}, map[string]time.Time{}
	for _, r := range slices.Backward(used.Served) {
		times[r.Agent]++
		last[r.Agent] = r.At
	}
	for _, agent := range slices.Sorted(maps.Keys(times)) {
		k := knot{Who: agent, What: "got it " + words.Count(times[agent], "time"), At: last[agent]}
		if times[agent] == 1 {
			k.What = "got it once"
		}
		if used.More {
			k.What += " or more"
		}
		knots = append(knots, k)
	}
	return knots
}
