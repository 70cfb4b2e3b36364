package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(recallCommand) }

func recallCommand(a *app) *cobra.Command {
	var req node.RecallRequest
	cmd := &cobra.Command{
		Use: "recall QUERY", GroupID: groupEveryday, Args: cobra.MinimumNArgs(1),
		Short:   "Ask a question of your packs",
		Example: `  kith recall "why are signup emails failing?"`,
		RunE: func(_ *cobra.Command, args []string) error {
			req.Query = strings.Join(args, " ")
			return run(a, api.Recall, req, func(r node.Recalled) {
				a.cards(r.Results)
				if len(r.Results) == 0 {
					a.say("Nothing matches.")
				}
				if r.Quarantined > 0 {
					a.say("\n%s", a.dim("Not searched: %s in quarantine. See `kith inbox`.", count(r.Quarantined, "item")))
				}
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Pack, "pack", "", "search only this pack")
	f.IntVar(&req.Limit, "limit", 10, "the most results")
	f.BoolVar(&req.AllRanks, "all-ranks", false, "keep weak matches too")
	return cmd
}
