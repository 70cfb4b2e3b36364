package web

import (
	"slices"

	"kith/node"
)

func init() {
	page("/agents", showAgents)
	act("/grant", func(v *visit) (_ outcome, err error) {
		req := node.GrantRequest{Agent: v.field("agent"), Packs: []string{v.field("pack")}, ReadOnly: v.field("access") == "read"}
		use := node.Revoke
		if req.ReadOnly || v.field("access") == "write" {
			use = node.Grant
		}
		_, err = call(v, use, req)
		return outcome{Say: "The grant has changed, also for an agent that is running."}, err
	})
}

// A grant is what an agent may do in one pack.
type grant struct{ Pack, Access string }

func showAgents(v *visit) (view, error) {
	list, err := call(v, node.ListPacks, struct{}{})
	if err != nil {
		return view{}, err
	}
	known, err := call(v, node.ListAgents, struct{}{})
	grants := map[string][]grant{}
	for _, a := range known.Agents {
		for _, p := range list.Packs {
			g := grant{p.Name, "none"}
			if slices.Contains(a.Write, p.Name) {
				g.Access = "write"
			} else if slices.Contains(a.Read, p.Name) {
				g.Access = "read"
			}
			grants[a.Name] = append(grants[a.Name], g)
		}
	}
	return view{"Agents", "agents", "agents", pair(known.Agents, grants)}, err
}
