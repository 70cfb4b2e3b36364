package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(powerCommand) }

func powerCommand(a *app) *cobra.Command {
	var req node.PowerRequest
	flags := []struct {
		name, usage string
		field       **bool
	}{
		{"low", "sync in bursts, and embed and dream only while charging", &req.Low},
		{"on-metered", "with --low, sync on metered networks too", &req.OnMetered},
		{"charging", "report that the device is charging", &req.Charging},
		{"metered", "report that its network is metered", &req.Metered},
		{"open", "report that the person is looking", &req.Open},
	}
	cmd := &cobra.Command{
		Use: "power", GroupID: groupNode, Args: cobra.NoArgs,
		Short:   "Show or set the low-power profile",
		Example: "  kith power --low --charging=false\n  kith power --low=false",
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, f := range flags {
				if value, _ := cmd.Flags().GetBool(f.name); cmd.Flags().Changed(f.name) {
					*f.field = &value
				}
			}
			return run(a, api.SetPower, req, a.showPower)
		},
	}
	for _, f := range flags {
		cmd.Flags().Bool(f.name, false, f.usage)
	}
	cmd.AddCommand(&cobra.Command{
		Use: "sync", Args: cobra.NoArgs, Short: "Sync now, and return when nothing more is coming",
		RunE: func(*cobra.Command, []string) error { return run(a, api.Burst, struct{}{}, a.showSync) },
	})
	return cmd
}

func (a *app) showPower(p node.Power) {
	switch {
	case !p.Low:
		a.say("The low-power profile is off. `kith power --low` turns it on.")
		return
	case p.Metered && !p.OnMetered:
		a.say("Low power: syncing waits for a network that is not metered.")
	case p.Charging || p.Open:
		a.say("Low power: online, as the device is charging or in use.")
	default:
		a.say("Low power: syncing in bursts.")
	}
	if !p.Charging {
		a.say("Embedding and dreaming wait until it is charging.")
	}
}
