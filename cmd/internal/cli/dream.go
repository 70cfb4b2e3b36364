package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(dreamCommand) }

func dreamCommand(a *app) *cobra.Command {
	var req node.DreamRequest
	cmd := &cobra.Command{
		Use: "dream", GroupID: groupMemory, Args: cobra.NoArgs,
		Short: "Merge, fold and fade claims, and ask about doubtful knowledge",
		Long:  "Tend what has changed since the last pass. The node also does this when it is idle.",
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.Dream, req, func(d node.Dreamt) {
				a.showChanges(d.Changes)
				var done []string
				for _, deed := range slices.Sorted(maps.Keys(d.Counts)) {
					done = append(done, string(sprintf("%d %s", d.Counts[deed], deed)))
				}
				switch looked := count(d.Looked, "change"); {
				case len(done) == 0:
					a.say("Looked at %s: nothing to do.", looked)
				case req.DryRun:
					a.say("\nLooked at %s. A pass would leave %s.", looked, strings.Join(done, ", "))
				default:
					a.say("\nLooked at %s: %s. `kith dream undo ID` takes one back.", looked, strings.Join(done, ", "))
				}
			})
		},
	}
	cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "show what a pass would do, and change nothing")
	cmd.AddCommand(dreamLogCommand(a), undoDreamCommand(a))
	return cmd
}

func (a *app) showChanges(changes []node.Change) {
	for _, c := range changes {
		what := string(c.Did)
		if c.Cause != "" {
			what += ": " + (&node.Doubt{Cause: c.Cause}).Sentence()
		} else if c.Other != nil {
			what += " into"
		}
		if c.Other != nil {
			what += " " + short(c.Other.ID)
		}
		if c.Undone {
			what += " (undone)"
		}
		if !c.At.IsZero() {
			what = moment(c.At) + "  " + what
		}
		a.say("%s  %s", a.bold("%s", short(c.Item.ID)), what)
		a.quote("", c.Item.Text)
	}
}

func dreamLogCommand(a *app) *cobra.Command {
	var req node.ListRequest
	cmd := &cobra.Command{
		Use: "log", Args: cobra.NoArgs, Short: "List what dreams have done, the latest first",
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.DreamLog, req, func(log node.Changes) {
				a.showChanges(log.Changes)
				a.showRest(len(log.Changes), log.Total, "No dream has changed anything.")
			})
		},
	}
	logFlags(cmd, &req)
	return cmd
}

func undoDreamCommand(a *app) *cobra.Command {
	var req node.UndoRequest
	cmd := &cobra.Command{
		Use: "undo ID... | --since AGE", Short: "Take back what dreams did",
		RunE: func(_ *cobra.Command, args []string) error {
			req.IDs, req.Preview = args, true
			err := preview(a, api.UndoDream, req, func(log node.Changes) error {
				a.showChanges(log.Changes)
				return a.confirm("\nUndo %s?", count(log.Total, "change"))
			})
			if req.Preview = false; err != nil {
				return err
			}
			return run(a, api.UndoDream, req, func(log node.Changes) { a.say("Undid %s.", count(log.Total, "change")) })
		},
	}
	cmd.Flags().Var(when{at: &req.Since, past: true}, "since", "all that dreams did from this time on")
	return cmd
}
