package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(packCommand) }

func packCommand(a *app) *cobra.Command {
	list := func(*cobra.Command, []string) error {
		return run(a, api.ListPacks, struct{}{}, func(p node.Packs) { a.showPacks(p.Packs) })
	}
	cmd := &cobra.Command{
		Use: "pack", GroupID: groupPeople, Args: cobra.NoArgs, RunE: list,
		Short: "List and create packs: bodies of memory with members",
	}
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List your packs and their members", Args: cobra.NoArgs, RunE: list,
	}, &cobra.Command{
		Use: "create NAME", Short: "Make a pack that you own", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return run(a, api.CreatePack, args[0], func(p node.Pack) {
				a.say("Made pack %s. Only you are in it; bring someone in with `kith invite --pack %q`.", a.bold("%s", p.Name), p.Name)
			})
		},
	}, &cobra.Command{
		Use: "claims PACK open|own", Args: cobra.ExactArgs(2),
		Short: "Let all of your agents recall a pack's claims, or each only its own",
		RunE: func(_ *cobra.Command, args []string) error {
			says := map[string]string{"open": "all of your agents recall each other's unreviewed claims", "own": "each agent recalls only its own claims"}[args[1]]
			if says == "" {
				return node.Usage.Errorf("say open or own, not %q", args[1])
			}
			if err := a.confirm("In %s, %s. Go ahead?", args[0], says); err != nil {
				return err
			}
			return run(a, api.SetClaims, node.ClaimsRequest{Pack: args[0], Open: args[1] == "open"}, func(p node.Pack) { a.say("In %s, %s.", p.Name, says) })
		},
	})
	return cmd
}

func others(p node.Pack) []node.Member {
	return slices.DeleteFunc(slices.Clone(p.Members), func(m node.Member) bool { return m.You })
}

func (a *app) showPacks(packs []node.Pack) {
	for _, p := range packs {
		line := sprintf("%s  %s", a.bold("%s", p.Name), count(p.Items, "item"))
		if p.Missing > 0 {
			line += sprintf(", %d still to arrive", p.Missing)
		}
		if members := others(p); len(members) > 0 {
			line += sprintf(" · %s, with %s", p.Role, names(members))
		}
		a.say("%s", line)
	}
}
