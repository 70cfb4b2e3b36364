package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(statusCommand, verifyCommand) }

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "status", GroupID: groupEveryday, Args: cobra.NoArgs,
		Short: "Show your packs, and what waits for you",
		RunE:  func(*cobra.Command, []string) error { return run(a, api.Status, struct{}{}, a.showStatus) },
	}
}

func (a *app) showStatus(st node.State) {
	a.say("%s %s", a.bold("%s", st.Name), a.dim("%s · device %s · process %d", st.Person, short(st.Device), st.PID))
	a.say("")
	a.showPacks(st.Packs)
	a.say("")
	a.showSync(st.Network)
	a.showWarnings(st.Warnings)
	a.showModelTrouble(st.Models)
	if st.Indexing > 0 {
		a.say("Still indexing %s.", count(st.Indexing, "item"))
	}
	if st.Waiting > 0 {
		a.say("In your inbox: %s. Review with `kith inbox`.", count(st.Waiting, "item"))
	} else {
		a.say("Nothing waits for you.")
	}
}

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "verify", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Check every chain, signature and text",
		RunE: func(*cobra.Command, []string) error {
			v, err := call(a, api.Verify, struct{}{})
			if err != nil {
				return err
			}
			err = a.print(v, func() {
				for _, problem := range v.Problems {
					a.say("%s", a.warn("%s", problem))
				}
				a.showWarnings(v.Warnings)
				a.say("Checked %s and %s: %s.", count(v.Entries, "entry"), count(v.Items, "text"), count(len(v.Problems), "problem"))
			})
			if err == nil && !v.OK {
				return node.Fault("").Errorf("the ledger is damaged, first at %s; run `kith doctor --repair`", v.Problems[0])
			}
			return err
		},
	}
}
