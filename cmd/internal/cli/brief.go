package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(briefCommand, decisionsCommand) }

func briefCommand(a *app) *cobra.Command {
	var req node.BriefRequest
	cmd := &cobra.Command{
		Use: "brief [QUERY]", GroupID: groupAgents,
		Short: "Show what an agent should know at the start of its work",
		RunE: func(_ *cobra.Command, args []string) error {
			req.Query = strings.Join(args, " ")
			return run(a, api.Brief, req, func(b node.Briefing) {
				shown := a.section("Wisdom and preferences", b.Guidance) + a.section("Decisions, dead ends and lessons", b.Decisions) +
					a.section("Open tasks", b.Tasks) + a.section("Where work stopped", b.Handovers)
				if b.Omitted > 0 {
					a.say("%s", a.dim("%d more did not fit; raise --budget.", b.Omitted))
				} else if shown == 0 {
					a.say("There are no standards, decisions or open tasks yet.")
				}
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Pack, "pack", "", "only this pack, and your own preferences")
	f.StringVar(&req.Thread, "thread", "", "only this piece of work")
	f.IntVar(&req.Budget, "budget", node.DefaultBrief, "the most tokens")
	return cmd
}

// section prints items under a title, and returns how many there are.
func (a *app) section(title string, items []node.Item) int {
	if len(items) > 0 {
		a.say("%s\n", a.bold("%s", title))
		a.cards(items)
		a.say("")
	}
	return len(items)
}

func decisionsCommand(a *app) *cobra.Command {
	cmd := listCommand(a, api.Decisions, "There are no decisions yet; add one with `kith remember --kind decision`.")
	cmd.Use, cmd.GroupID, cmd.Short = "decisions [QUERY]", groupAgents, "List decisions, dead ends and lessons, the weightiest first"
	return cmd
}

func listCommand(a *app, op api.Op[node.WorkRequest, node.Listed], ifNone string) *cobra.Command {
	var req node.WorkRequest
	cmd := &cobra.Command{RunE: func(_ *cobra.Command, args []string) error {
		req.Query = strings.Join(args, " ")
		return run(a, op, req, func(l node.Listed) {
			a.cards(l.Items)
			a.showRest(len(l.Items), l.Total, ifNone)
		})
	}}
	f := cmd.Flags()
	f.StringVar(&req.Pack, "pack", "", "only this pack")
	f.StringVar(&req.Thread, "thread", "", "only this piece of work")
	f.IntVar(&req.Limit, "limit", 20, "the most to list")
	return cmd
}
