package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/sandbox"
)

func init() { register(trustCommand) }

var trustMeans = map[sandbox.Level]string{
	sandbox.Review:  "you admit each of their items yourself",
	sandbox.Trusted: "their clean knowledge reaches your agents unreviewed, from now on",
	sandbox.Blocked: "nothing of theirs reaches your agents, not even what you admitted",
}

func trustCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "trust PERSON review|trusted|blocked", GroupID: groupPeople, Args: cobra.ExactArgs(2),
		Short: "Say whose items need your review",
		RunE: func(_ *cobra.Command, args []string) error {
			req := node.TrustRequest{Person: args[0], Level: args[1], Preview: true}
			err := preview(a, api.Trust, req, func(t node.Trusted) error {
				req.Person = t.Fingerprint
				return a.confirm("Set %s (%s) to %s, so that %s?", t.Name, t.Fingerprint, t.Level, trustMeans[t.Level])
			})
			if req.Preview = false; err != nil {
				return err
			}
			return run(a, api.Trust, req, func(t node.Trusted) {
				a.say("%s is set to %s: %s.", who(t.Name, t.Fingerprint), t.Level, trustMeans[t.Level])
			})
		},
	}
}
