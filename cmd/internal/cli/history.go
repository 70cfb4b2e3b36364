package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(historyCommand) }

func historyCommand(a *app) *cobra.Command {
	var req node.HistoryRequest
	cmd := &cobra.Command{
		Use: "history ID | --key KEY", GroupID: groupMemory, Args: cobra.MaximumNArgs(1),
		Short: "Show what was held on a subject, and when",
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				req.ID = args[0]
			}
			return run(a, api.History, req, func(v node.Versions) {
				for i, held := range v.Items {
					until := "now"
					if !held.HeldUntil.IsZero() {
						until = moment(held.HeldUntil)
					}
					if i > 0 {
						a.say("")
					}
					a.say("%s", a.bold("%s to %s", moment(held.HeldFrom), until))
					a.card(held.Item)
				}
			})
		},
	}
	cmd.Flags().StringVar(&req.Key, "key", "", "the subject's key")
	cmd.Flags().StringVar(&req.Pack, "pack", "", "only this pack")
	return cmd
}
