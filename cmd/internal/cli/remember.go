package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/ontology"
)

func init() { register(rememberCommand) }

func rememberCommand(a *app) *cobra.Command {
	var req node.RememberRequest
	cmd := &cobra.Command{
		Use: "remember TEXT", GroupID: groupEveryday, Args: cobra.MinimumNArgs(1),
		Short:   "Write down a claim, to promote later",
		Example: `  kith remember "Signup emails fail: SES is still in sandbox mode" --why "it only delivers to verified addresses"`,
		RunE: func(_ *cobra.Command, args []string) error {
			req.Text = strings.Join(args, " ")
			return run(a, api.Remember, req, func(it node.Item) {
				if it.Known {
					a.say("Memory has that already, as %s in %s.", a.bold("%s", short(it.ID)), it.Pack)
					return
				}
				if it.Kind == string(ontology.Rule) {
					a.say("Remembered %s, a rule in %s. It acts after `kith promote %s --wisdom`.", a.bold("%s", short(it.ID)), it.Pack, short(it.ID))
					a.showRedacted(it)
					return
				}
				a.say("Remembered %s, a claim in %s. Other agents recall it after `kith promote %s`.", a.bold("%s", short(it.ID)), it.Pack, short(it.ID))
				a.showRedacted(it)
			})
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Pack, "pack", "", "the pack that it belongs to (default personal)")
	f.StringVar(&req.Why, "why", "", "the reasoning behind it")
	f.StringVar(&req.Key, "key", "", "its subject; it replaces the earlier item with this key")
	f.StringVar(&req.Kind, "kind", "", "fact (the default), decision, lesson, dead_end, preference, procedure or rule")
	f.StringVar(&req.Thread, "thread", "", "the piece of work that it is part of")
	f.StringSliceVar(&req.Evidence, "evidence", nil, "the `ID` of an item that it rests on")
	f.StringArrayVar(&req.Relations, "relation", nil, "a relation that it states, as \"`subject | verb | object`\"")
	f.Var(when{at: &req.From}, "from", "when it becomes true")
	f.Var(when{at: &req.Until}, "until", "when it stops being true")
	return cmd
}
