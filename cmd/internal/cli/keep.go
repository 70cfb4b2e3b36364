package cli

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/ontology"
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

// renewal is the term for which one key renews knowledge.
const renewal = 90 * 24 * time.Hour

// answers returns the keys for knowledge that is in doubt. The last takes it out of recall.
func (r *review) answers(it node.Item, reject choice) (choices []choice, last choice) {
	ids := []string{it.Pinned()}
	keep := choice{'k', "keep", func() (string, error) {
		_, err := call(r.app, api.Keep, node.KeepRequest{IDs: ids})
		return "Kept as it is.", err
	}}
	if it.Fingerprint != "" {
		return []choice{keep}, reject
	}
	if slices.ContainsFunc(it.Doubts, func(d node.Doubt) bool { return d.Cause == ontology.Expiring }) {
		until := time.Now().Add(renewal)
		keep.label = "keep until it expires"
		choices = append(choices, choice{'n', "renew until " + day(until), func() (string, error) {
			_, err := call(r.app, api.Promote, node.PromoteRequest{IDs: ids, Pack: it.Pack, Expires: until})
			return "Renewed.", err
		}})
	}
	return append(choices, keep), choice{'x', "retract for good", func() (string, error) {
		reason, err := r.ask("Why? The pack's members see this; say nothing to go back: ")
		if err != nil || reason == "" {
			return "", err
		}
		_, err = call(r.app, api.Retract, node.RetractRequest{ID: ids[0], Pack: it.Pack, Reason: reason})
		return "Retracted.", err
	}}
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
