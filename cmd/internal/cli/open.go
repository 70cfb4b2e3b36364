package cli

import (
	"github.com/spf13/cobra"

	"kith/node"
	"kith/trust"
)

func init() { register(openCommand) }

// openCommand asks at a terminal, since any web page or program can open a link.
// Signing a browser in from here would let an agent do the same.
func openCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "open LINK", GroupID: groupPeople, Args: cobra.ExactArgs(1), Hidden: true,
		Short: "Ask what to do with a kith:// link; the desktop runs this",
		RunE: func(_ *cobra.Command, args []string) error {
			if a.token = ""; !a.terminal {
				return node.PersonNeeded("open a link")
			}
			link, err := trust.ParseInvite(args[0])
			if err == nil {
				join := joinCommand(a)
				if link.LinksDevice {
					join = deviceJoinCommand(a)
				}
				err = join.RunE(join, args)
			}
			if err != nil {
				a.say("kith: %s", err)
				err = exitStatus(1)
			}
			_, _ = a.ask("Press Enter to close. ") // the window would take the answer with it
			return err
		},
	}
}
