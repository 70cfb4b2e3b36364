package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(retractCommand) }

func retractCommand(a *app) *cobra.Command {
	var req node.RetractRequest
	cmd := &cobra.Command{
		Use: "retract ID --reason TEXT", GroupID: groupMemory, Args: cobra.ExactArgs(1),
		Short: "Take an item out of every member's recall, for good",
		RunE: func(_ *cobra.Command, args []string) error {
			req.ID, req.Preview = args[0], true
			err := preview(a, api.Retract, req, func(r node.Items) error {
				a.cards(r.Items)
				return a.confirm("\nThis cannot be undone, and the pack's members see your reason. Retract it?")
			})
			if req.Preview = false; err != nil {
				return err
			}
			return run(a, api.Retract, req, func(r node.Items) {
				for _, it := range r.Items {
					a.say("Retracted %s from %s.", a.bold("%s", short(it.ID)), it.Pack)
				}
			})
		},
	}
	cmd.Flags().StringVar(&req.Reason, "reason", "", "why; it goes to the members, but not to their agents")
	cmd.Flags().StringVar(&req.Pack, "pack", "", "only from this pack")
	return cmd
}
