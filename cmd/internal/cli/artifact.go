package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(artifactCommand, originalCommand) }

func artifactCommand(a *app) *cobra.Command {
	var req node.ArtifactRequest
	cmd := &cobra.Command{
		Use: "artifact FILE", GroupID: groupMemory, Args: cobra.ExactArgs(1),
		Short: "Keep a file as evidence that a claim can cite",
		RunE: func(_ *cobra.Command, args []string) error {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			if req.Content, err = io.ReadAll(io.LimitReader(file, node.MaxArtifact+1)); err != nil {
				return err
			}
			req.Name = args[0]
			return run(a, api.Artifact, req, func(it node.Item) {
				a.say("Kept %s as %s. Cite it with `kith remember --evidence %s`.", it.Text, a.bold("%s", short(it.ID)), short(it.ID))
			})
		},
	}
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack to keep it in (default: this folder's, or personal)")
	return cmd
}

func originalCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "original ID", GroupID: groupMemory, Args: cobra.ExactArgs(1),
		Short:   "Write out an artifact, or the kept copy of an imported file",
		Example: "  kith original 3fa2c1d9 > manual.pdf",
		RunE: func(_ *cobra.Command, args []string) error {
			if a.json {
				return node.Usage.Errorf("the file itself goes to stdout; drop --json")
			}
			for req := (node.OriginalRequest{ID: args[0]}); ; req.Chunk++ {
				chunk, err := call(a, api.Original, req)
				if err != nil {
					return err
				}
				if term.IsTerminal(int(os.Stdout.Fd())) {
					_, err = fmt.Fprint(a.out, visible(string(chunk.Content)))
				} else {
					_, err = a.out.Write(chunk.Content)
				}
				if err != nil || !chunk.More {
					return err
				}
			}
		},
	}
}
