package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(auditCommand) }

func auditCommand(a *app) *cobra.Command {
	var req node.AuditRequest
	cmd := &cobra.Command{
		Use: "audit [ID]", GroupID: groupAgents, Args: cobra.MaximumNArgs(1),
		Short:   "Show which agents were served an item, and when",
		Example: "  kith audit --author mallory --since 7d",
		RunE: func(_ *cobra.Command, args []string) error {
			req.Item = strings.Join(args, "")
			return run(a, api.Audit, req, func(log node.Audited) {
				for _, r := range log.Served {
					for i, id := range r.Items {
						r.Items[i] = short(id)
					}
					a.say("%s  %s  %s: %s", a.dim("%s", moment(r.At)), a.bold("%s", r.Agent), r.Call, strings.Join(r.Items, " "))
				}
				if len(log.Served) == 0 {
					a.say("This device has no record of serving that to an agent.")
				}
				if log.More {
					a.say("%s", a.dim("There are older ones; raise --limit to see them."))
				}
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Author, "author", "", "only items by this `PERSON`")
	f.StringVar(&req.Agent, "agent", "", "only what this agent was served")
	f.StringVar(&req.Recall, "recall", "", "only the recall with this `ID`")
	f.Var(when{at: &req.Since, past: true}, "since", "only since then, such as 7d or 2030-06-01")
	f.IntVar(&req.Limit, "limit", 50, "the most records, newest first")
	return cmd
}
