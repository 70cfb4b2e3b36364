package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(tokenCommand) }

func tokenCommand(a *app) *cobra.Command {
	var label string
	cmd := &cobra.Command{
		Use: "token", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Make a token that stands in for you, for scripts",
		Long: `Make a token that stands in for you. A command with it in KITH_TOKEN can do all
that you can, with no question asked. Keep it out of any shell that an agent uses.`,
		RunE: func(*cobra.Command, []string) error {
			if err := a.confirm("A token can promote, admit and invite as you, unasked. Make one?"); err != nil {
				return err
			}
			return run(a, api.MintToken, label, func(t node.Token) { a.say("%s", t.Token) })
		},
	}
	cmd.Flags().StringVar(&label, "label", "script", "what it is for")
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List the tokens that work", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.ListTokens, struct{}{}, func(list node.Tokens) {
				for _, t := range list.Tokens {
					a.say("%s  %s  %s", a.bold("%s", t.ID), day(t.Created), t.Label)
				}
				if len(list.Tokens) == 0 {
					a.say("There are no tokens.")
				}
			})
		},
	}, &cobra.Command{
		Use: "revoke ID", Short: "End a token", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return run(a, api.RevokeToken, args[0], func(t node.Token) { a.say("Token %s no longer works.", t.ID) })
		},
	})
	return cmd
}
