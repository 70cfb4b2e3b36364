package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/node/embed"
)

func init() { register(modelCommand) }

func modelCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "model", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Show, download or change the model that finds items by meaning",
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.ShowModels, struct{}{}, func(m node.ModelChoices) {
				a.showModels(m)
				a.say("\nBy name, for `kith model use` and `kith model rerank`:")
				for _, card := range m.Catalog {
					a.say("  %-22s %s", card.Name, a.dim("%s; %d MB", card.About, card.Size/1e6))
				}
			})
		},
	}
	cmd.AddCommand(
		chooseModel(a, false, &cobra.Command{
			Use: "use NAME|FOLDER|off", Short: "Change the embedding model",
			Long: "Change the embedding model. The old one answers until the new one has read every item.",
			Example: `  kith model use e5-small-v2
  kith model use nomic-embed-text --endpoint http://localhost:11434/v1`,
		}),
		chooseModel(a, true, &cobra.Command{
			Use: "rerank NAME|FOLDER|off", Short: "Have a cross-encoder reorder each recall's best results",
			Example: "  kith model rerank " + embed.DefaultReranker,
		}),
		&cobra.Command{
			Use: "pull", Short: "Download or reopen the chosen models now, and wait", Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error { return a.pullModels() },
		},
	)
	return cmd
}

func chooseModel(a *app, reranker bool, cmd *cobra.Command) *cobra.Command {
	req := node.ModelRequest{Reranker: reranker}
	cmd.Flags().StringVar(&req.Endpoint, "endpoint", "", "the `URL` of an OpenAI-compatible API that serves it; its key goes in KITH_MODEL_KEY")
	cmd.Args = cobra.ExactArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) (err error) {
		req.Model = args[0]
		question := "Change to %s?"
		if _, named := req.Card(); req.Endpoint != "" {
			req.Key = os.Getenv("KITH_MODEL_KEY")
			question = "Send your queries and the text of your items, in every pack, to %s?"
		} else if _, missing := os.Stat(req.Model); missing == nil && !named && !req.IsOff() {
			if req.Model, err = filepath.Abs(req.Model); err != nil {
				return err
			}
		}
		if err := a.confirm(question, req.String()); err != nil {
			return err
		}
		return run(a, api.UseModel, req, a.showModels)
	}
	return cmd
}

func (a *app) pullModels() error {
	busy := func(st embed.State) bool { return st.Phase == embed.PhaseLoading || st.Phase == embed.PhaseDownloading }
	m, err := call(a, api.PullModels, struct{}{})
	for shown := -1; err == nil && (busy(m.Model) || busy(m.Reranker)); m, err = call(a, api.ShowModels, struct{}{}) {
		st := m.Model
		if !busy(st) {
			st = m.Reranker
		}
		if st.Phase == embed.PhaseDownloading && st.Percent/10 != shown && !a.json {
			shown = st.Percent / 10
			fmt.Fprintf(os.Stderr, "Downloading %s: %d%%\n", st.Name, st.Percent)
		}
		time.Sleep(100 * time.Millisecond)
	}
	if err != nil {
		return err
	}
	if problem := cmp.Or(m.Model.Problem, m.Reranker.Problem); problem != "" {
		return errors.New(problem)
	}
	return a.print(m, func() { a.showModels(m) })
}

func (a *app) showModels(m node.ModelChoices) {
	a.showModel("Model", m.Model)
	a.showModel("Reranker", m.Reranker)
	if m.Override != "" {
		a.say("%s", a.dim("The daemon started with KITH_MODEL=%s, which overrides your choice at each start.", m.Override))
	}
}

// showModelTrouble is silent about a model that is working or off.
func (a *app) showModelTrouble(m node.Models) {
	for i, st := range []embed.State{m.Model, m.Reranker} {
		if st.Problem != "" || st.Phase == embed.PhaseDownloading {
			a.showModel([]string{"Model", "Reranker"}[i], st)
		}
	}
}

func (a *app) showModel(role string, st embed.State) {
	switch st.Phase {
	case embed.PhaseOff:
		a.say("%s: off", role)
	case embed.PhaseDownloading:
		a.say("%s: %s, downloading in the background (%d%%)", role, a.bold("%s", st.Name), st.Percent)
	default:
		a.say("%s: %s, %s", role, a.bold("%s", st.Name), string(st.Phase))
	}
	if st.Problem != "" {
		a.say("  %s", a.warn("%s", st.Problem))
		a.say("  Recall by words still works.")
	}
}
