package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(whyCommand) }

func whyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "why ID|FACT", GroupID: groupEveryday, Args: cobra.ExactArgs(1),
		Short: "Tell who said an item, why, from what, and who let it in",
		Example: `  kith why 3f9a21c4
  kith why 'relation("checkout", "needs", "postgres")'`,
		RunE: func(_ *cobra.Command, args []string) error {
			if strings.Contains(args[0], "(") {
				return run(a, api.Query, node.QueryRequest{Query: args[0], Explain: true, Limit: node.MaxExplained}, a.showAnswer)
			}
			return run(a, api.Why, args[0], a.showStory)
		},
	}
}

func (a *app) showStory(p node.Provenance) {
	a.card(p.Item)
	if len(p.Events) > 0 {
		a.say("")
	}
	for _, e := range p.Events {
		a.say("%s  %s", a.dim("%s", moment(e.At)), oneLine(e.Sentence()))
		a.quote("reason: ", e.Reason)
	}
	for _, e := range p.Evidence {
		if e.Item == nil {
			a.say("\nIt rests on private evidence, held by %s (%s).", e.HeldBy, short(e.ID))
		} else {
			a.say("\nIt rests on:")
			a.card(*e.Item)
		}
	}
	if a.showDerivations(p.Derivations); p.Undecided != "" {
		a.say("\n%s", a.warn("! The rules could not be applied to it: %s", oneLine(p.Undecided)))
	}
}
