package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(keepCommand) }

func keepCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "keep ID...", GroupID: groupMemory, Args: cobra.MinimumNArgs(1),
		Short: "Settle the doubts about items, and leave them as they are",
		RunE: func(_ *cobra.Command, args []string) error {
			req := node.KeepRequest{IDs: args}
			err := preview(a, api.Keep, node.KeepRequest{IDs: args, Preview: true}, func(r node.Items) error {
				a.cards(r.Items)
				req.IDs = pinned(r.Items)
				return a.confirm("\nKeep %s?", count(len(r.Items), "item"))
			})
			if err != nil {
				return err
			}
			return run(a, api.Keep, req, func(r node.Items) { a.say("Kept %s.", count(len(r.Items), "item")) })
		},
	}
}

func (a *app) showDoubts(it node.Item) {
	for _, d := range it.Doubts {
		line := d.Sentence()
		if d.Agent != "" {
			line += " by agent " + d.Agent
		}
		if d.Other == nil {
			a.say("  %s", a.warn("? %s", oneLine(line)))
			a.quote("reason: ", d.Reason)
			continue
		}
		a.say("  %s", a.warn("? %s: %s, %s", oneLine(line), short(d.Other.ID), oneLine(otherSide(*d.Other))))
		a.quote("", d.Other.Text)
	}
}

func otherSide(it node.Item) string {
	if it.Text == "" {
		return string(it.State)
	}
	return byline(it)
}
