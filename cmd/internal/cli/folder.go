package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(packUseCommand) }

func packUseCommand(a *app) *cobra.Command {
	var req node.UsePackRequest
	cmd := &cobra.Command{
		Use: "pack use [PACK]", Args: cobra.MaximumNArgs(1), ValidArgsFunction: a.completePacks,
		Short: "Send what is written from this folder to a pack",
		Long: `Send what you and your agents write from this folder, or any below it, to a pack.
With no PACK, list the folders that have one. Nothing is written into the folder,
and no agent gains a pack that it was not granted.`,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if req.Folder, err = filepath.Abs(req.Folder); err != nil {
				return err
			}
			switch {
			case len(args) > 0 && req.Clear:
				return node.Usage.Errorf("give either a pack or --clear")
			case len(args) > 0:
				req.Pack = args[0]
				err = a.confirm("Send what is written from %s to %s?", req.Folder, req.Pack)
			case req.Clear:
				err = a.confirm("Untie %s from its pack?", req.Folder)
			}
			if err != nil {
				return err
			}
			return run(a, api.UsePack, req, func(list node.Folders) {
				for _, f := range list.Folders {
					a.say("%s  %s", a.bold("%s", f.Pack), oneLine(f.Folder))
				}
				if len(list.Folders) == 0 {
					a.say("No folder has a pack, so writes go to personal.")
				}
			})
		},
	}
	cmd.Flags().StringVar(&req.Folder, "folder", ".", "the project folder")
	cmd.Flags().BoolVar(&req.Clear, "clear", false, "untie the folder")
	return cmd
}
