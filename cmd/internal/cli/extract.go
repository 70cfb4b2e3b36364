package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/node/feed"
)

func init() { register(extractCommand) }

func extractCommand(a *app) *cobra.Command {
	var pack string
	cmd := &cobra.Command{
		Use: "extract PATH...", GroupID: groupMemory, Args: cobra.MinimumNArgs(1),
		Short: "Import conversations, and suggest claims from them",
		Long: `Import transcripts or chat exports, and put what seems worth keeping in the inbox, as
claims that cite their passages. It goes by cues in the wording, or by a model if you set an endpoint.`,
		RunE: func(_ *cobra.Command, paths []string) error {
			client, err := a.connect()
			if err != nil {
				return err
			}
			tally, err := feed.Run(a.ctx, client.Sink(pack, ""), paths, a.importProgress)
			var made []node.Item
			if err == nil {
				made, err = a.extractFrom(client, pack, paths)
			}
			if a.progress(""); err != nil {
				return err
			}
			return cmp.Or(a.print(node.Items{Items: made}, func() {
				a.say("Made %s from %s. See `kith inbox`.", count(len(made), "claim"), count(tally.Files, "file"))
			}), tally.Err())
		},
	}
	cmd.Flags().StringVar(&pack, "pack", "", "the pack to use (default: this folder's, or personal)")
	cmd.AddCommand(endpointCommand(a), instructionsCommand(a))
	return cmd
}

func (a *app) extractFrom(client *api.Client, pack string, paths []string) ([]node.Item, error) {
	var roots []string
	for _, path := range paths {
		if root, err := feed.Resolve(path); err == nil { // the import has named the others
			roots = append(roots, root)
		}
	}
	made := []node.Item{}
	sources, err := client.Sink(pack, "").Known(a.ctx, roots)
	for i := 0; i < len(sources) && err == nil; i++ {
		err = client.ExtractAll(a.ctx, node.ExtractRequest{Path: sources[i].Path, Pack: pack}, func(more []node.Item) {
			made = append(made, more...)
			a.progress(string(sprintf("file %d of %d, %s…", i+1, len(sources), count(len(made), "claim"))))
		})
	}
	return made, err
}

func endpointCommand(a *app) *cobra.Command {
	var endpoint node.ExtractionEndpoint
	cmd := &cobra.Command{
		Use: "endpoint [URL|off]", Args: cobra.MaximumNArgs(1),
		Short:   "Have a model at an OpenAI-compatible endpoint write the claims",
		Example: "  KITH_MODEL_KEY=... kith extract endpoint http://127.0.0.1:8080/v1 --model qwen3",
		RunE: func(_ *cobra.Command, args []string) (err error) {
			var req node.ExtractionRequest
			if len(args) > 0 && args[0] == "off" {
				req.Endpoint, err = &node.ExtractionEndpoint{}, a.confirm("Go back to cues?")
			} else if len(args) > 0 {
				endpoint.Endpoint, endpoint.Key, req.Endpoint = args[0], strings.TrimSpace(os.Getenv("KITH_MODEL_KEY")), &endpoint
				err = a.confirm("Conversations, and related memories of yours and your teammates', will be sent to %s. Go ahead?", args[0])
			}
			if err != nil {
				return err
			}
			return run(a, api.SetExtraction, req, a.showExtraction)
		},
	}
	cmd.Flags().StringVar(&endpoint.Model, "model", "", "the model's name at the endpoint")
	return cmd
}

func instructionsCommand(a *app) *cobra.Command {
	var req node.ExtractionRequest
	cmd := &cobra.Command{
		Use: "instructions [TEXT]", Args: cobra.MaximumNArgs(1),
		Short: `Tell the model what is worth keeping in a pack; "" restores the default`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				req.Instructions = &args[0]
				if err := a.confirm("Change what the model keeps?"); err != nil {
					return err
				}
			}
			return run(a, api.SetExtraction, req, a.showExtraction)
		},
	}
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack (default: this folder's, or personal)")
	return cmd
}

func (a *app) showExtraction(s node.ExtractionSettings) {
	if s.Endpoint == "" {
		a.say("Claims are found by cues. Nothing is sent anywhere.")
	} else {
		a.say("Claims are written by %s at %s.", cmp.Or(s.Model, "the model"), s.Endpoint)
	}
	if s.Instructions != "" {
		a.say("In %s, a model is told to keep:", s.Pack)
		a.quote("", s.Instructions)
	}
}
