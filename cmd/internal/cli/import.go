package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(importCommand) }

func importCommand(a *app) *cobra.Command {
	var req node.ImportRequest
	cmd := &cobra.Command{
		Use: "import PATH...", GroupID: groupMemory, Args: cobra.MinimumNArgs(1),
		Short: "Read .jsonl files into a pack",
		RunE: func(_ *cobra.Command, args []string) error {
			for _, path := range args {
				abs, err := filepath.Abs(path)
				if err != nil {
					return err
				}
				req.Paths = append(req.Paths, abs)
			}
			return run(a, api.Import, req, func(r node.Imported) { a.say("Added %s; %d unchanged.", count(r.Added, "item"), r.Unchanged) })
		},
	}
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack to import into (default personal)")
	cmd.Flags().StringVar(&req.Tier, "tier", "information", "information, which stays on this device, or claim, which can be promoted")
	return cmd
}
