package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(endorseCommand, disputeCommand) }

func endorseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "endorse ID", Short: "Tell a pack's members that an item is right"}
	return a.opining(cmd, api.Endorse, "Endorse")
}

func disputeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "dispute ID --reason TEXT", Short: "Tell a pack's members that an item is wrong"}
	return a.opining(cmd, api.Dispute, "Dispute")
}

func (a *app) opining(cmd *cobra.Command, op api.Op[node.OpinionRequest, node.Item], verb string) *cobra.Command {
	var req node.OpinionRequest
	cmd.GroupID, cmd.Args = groupMemory, cobra.ExactArgs(1)
	cmd.Flags().StringVar(&req.Reason, "reason", "", "why; it goes to the members, but not to their agents")
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack to say it in, if the item is in several")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		req.ID, req.Preview = args[0], true
		err := preview(a, op, req, func(it node.Item) error {
			a.card(it)
			return a.confirm("\nThe members of %s will see this under your name, with your reason. %s it?", it.Pack, verb)
		})
		if req.Preview = false; err != nil {
			return err
		}
		return run(a, op, req, func(it node.Item) {
			a.say("%sd %s in %s. For you it is still %s.", verb, a.bold("%s", short(it.ID)), it.Pack, it.State)
			a.showRedacted(it)
		})
	}
	return cmd
}
