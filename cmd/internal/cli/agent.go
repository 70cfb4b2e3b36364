package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(agentCommand) }

func agentCommand(a *app) *cobra.Command {
	list := func(*cobra.Command, []string) error { return a.listAgents() }
	cmd := &cobra.Command{
		Use: "agent", GroupID: groupAgents, Args: cobra.NoArgs, RunE: list,
		Short: "List your agents, say which packs each may use, and stop one",
	}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List agents, their packs, and what is running", Args: cobra.NoArgs, RunE: list},
		grantCommand(a), revokeCommand(a), closeCommand(a),
		&cobra.Command{
			Use: "open PACK", Short: "Open a closed pack to every agent whose grant covers it", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error {
				if err := a.confirm("Open %s to every agent whose grant covers it?", args[0]); err != nil {
					return err
				}
				return run(a, api.ClosePack, node.CloseRequest{Pack: args[0], Open: true}, a.showAgents)
			},
		},
		&cobra.Command{
			Use: "stop NAME|ID", Short: "End what `kith run` started", Args: cobra.ExactArgs(1),
			RunE: func(_ *cobra.Command, args []string) error { return a.stopAgent(args[0]) },
		},
	)
	return cmd
}

func grantCommand(a *app) *cobra.Command {
	var req node.GrantRequest
	cmd := &cobra.Command{
		Use: "grant NAME --pack P... | --all", Args: cobra.ExactArgs(1),
		Short: "Give an agent packs; it then has only those that you gave it",
		RunE: func(_ *cobra.Command, args []string) error {
			req.Agent = args[0]
			what := "read and write"
			if req.ReadOnly {
				what = "read"
			}
			if err := a.confirm("Let %s %s %s?", req.Agent, what, cmp.Or(strings.Join(req.Packs, ", "), "every pack that is not closed")); err != nil {
				return err
			}
			return run(a, api.Grant, req, a.showAgent)
		},
	}
	cmd.Flags().StringArrayVar(&req.Packs, "pack", nil, "this pack; may be repeated")
	cmd.Flags().BoolVar(&req.All, "all", false, "every pack that is not closed, also later ones")
	cmd.Flags().BoolVar(&req.ReadOnly, "read-only", false, "it may recall there, but not remember")
	cmd.MarkFlagsOneRequired("pack", "all")
	return cmd
}

func revokeCommand(a *app) *cobra.Command {
	var req node.GrantRequest
	cmd := &cobra.Command{
		Use: "revoke NAME --pack P... | --all", Short: "Take packs from an agent, at once", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			req.Agent = args[0]
			return run(a, api.Revoke, req, a.showAgent)
		},
	}
	cmd.Flags().StringArrayVar(&req.Packs, "pack", nil, "this pack; may be repeated")
	cmd.Flags().BoolVar(&req.All, "all", false, "every pack, also later ones")
	return cmd
}

func closeCommand(a *app) *cobra.Command {
	var req node.CloseRequest
	cmd := &cobra.Command{
		Use: "close PACK [--except NAME]...", Short: "Close a pack to all agents but those listed", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			req.Pack = args[0]
			if err := a.confirm("Let %s use %s?", onlyAgents(req.Except), req.Pack); err != nil {
				return err
			}
			return run(a, api.ClosePack, req, a.showAgents)
		},
	}
	cmd.Flags().StringArrayVar(&req.Except, "except", nil, "an agent that may still use it; may be repeated")
	return cmd
}

func onlyAgents(names []string) string {
	if len(names) == 0 {
		return "no agent"
	}
	return "only " + strings.Join(names, ", ")
}

func (a *app) listAgents() (err error) {
	var list struct {
		node.Agents
		Running []api.Running `json:"running"`
	}
	if list.Agents, err = call(a, api.ListAgents, struct{}{}); err != nil {
		return err
	}
	list.Running = []api.Running{}
	if home, err := node.FindHome(); err == nil && (a.terminal || a.token != "") {
		list.Running = api.Confined(a.ctx, home, func(api.Running) bool { return false })
	}
	return a.print(list, func() {
		if a.showAgents(list.Agents); len(list.Agents.Agents) == 0 {
			a.say("No agent has recalled anything yet. Each has all of your packs until you grant it fewer.")
		}
		for _, r := range list.Running {
			a.say("Running confined, as %s: %s in %s, since %s (%s)", a.bold("%s", r.Agent), r.Program, r.Project, moment(r.Started), r.ID)
		}
	})
}

func (a *app) showAgents(list node.Agents) {
	for _, agent := range list.Agents {
		a.showAgent(agent)
	}
	for _, pack := range slices.Sorted(maps.Keys(list.Closed)) {
		a.say("%s is closed: %s may use it.", pack, onlyAgents(list.Closed[pack]))
	}
}

func (a *app) showAgent(agent node.Agent) {
	var parts []string
	for i, packs := range [][]string{agent.Write, agent.Read} {
		if agent.Later == []string{"write", "read"}[i] {
			packs = append(packs, "later packs")
		}
		if len(packs) > 0 {
			parts = append(parts, []string{"reads and writes ", "reads "}[i]+strings.Join(packs, ", "))
		}
	}
	a.say("%s  %s", a.bold("%s", agent.Name), cmp.Or(strings.Join(parts, " · "), "has no pack"))
}

func (a *app) stopAgent(which string) error {
	home, err := node.FindHome()
	if err != nil {
		return err
	}
	if !a.terminal && a.token == "" {
		return node.PersonNeeded("stop an agent")
	}
	if _, err := call(a, api.ListAgents, struct{}{}); err != nil {
		return err // the token is none
	}
	meant := func(r api.Running) bool { return r.ID == which || strings.EqualFold(r.Agent, which) }
	stopped := slices.DeleteFunc(api.Confined(a.ctx, home, meant), func(r api.Running) bool { return !meant(r) })
	if len(stopped) == 0 {
		return node.NotFound.Errorf("nothing runs confined as %q; `kith agent` shows what does", which)
	}
	return a.print(map[string]any{"stopped": stopped}, func() { a.say("Stopped %s.", count(len(stopped), "confined command")) })
}
