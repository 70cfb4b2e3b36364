package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(taskCommand, handoverCommand) }

func taskCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "task", GroupID: groupAgents, Short: "Keep the tasks that you and your agents have deferred"}
	list := listCommand(a, api.Tasks, "No task is open.")
	list.Use, list.Short = "list [QUERY]", "List the open tasks; the first is what is next"
	cmd.AddCommand(addTaskCommand(a), list, closeTaskCommand(a))
	return cmd
}

func addTaskCommand(a *app) *cobra.Command {
	var req node.TaskRequest
	cmd := &cobra.Command{
		Use: "add TEXT", Args: cobra.MinimumNArgs(1), Short: "Defer a piece of work",
		RunE: func(_ *cobra.Command, args []string) error {
			req.Text = strings.Join(args, " ")
			return run(a, api.AddTask, req, func(it node.Item) { a.say("Added task %s in %s.", a.bold("%s", short(it.ID)), it.Pack) })
		},
	}
	f := cmd.Flags()
	f.StringVar(&req.Priority, "priority", "normal", "high, normal or low")
	f.StringVar(&req.Why, "why", "", "why it matters")
	f.StringVar(&req.Thread, "thread", "", "the piece of work that it is part of")
	f.StringVar(&req.Pack, "pack", "", "the pack that it belongs to (default personal)")
	f.Var(when{at: &req.From}, "from", "when it can begin")
	return cmd
}

func closeTaskCommand(a *app) *cobra.Command {
	var req node.DoneRequest
	cmd := &cobra.Command{
		Use: "done ID", Args: cobra.ExactArgs(1), Short: "Close a task, or a hand-over note",
		RunE: func(_ *cobra.Command, args []string) error {
			req.ID = args[0]
			return run(a, api.CloseTask, req, func(r node.Items) { a.say("Closed %s.", a.bold("%s", short(r.Items[0].ID))) })
		},
	}
	cmd.Flags().StringVar(&req.Note, "note", "", "what came of it")
	return cmd
}

func handoverCommand(a *app) *cobra.Command {
	var req node.HandoverRequest
	cmd := &cobra.Command{
		Use: "handover TEXT", GroupID: groupAgents, Args: cobra.MinimumNArgs(1),
		Short: "Say where a piece of work stands, for the next agent's brief",
		RunE: func(_ *cobra.Command, args []string) error {
			req.Text = strings.Join(args, " ")
			return run(a, api.HandOver, req, func(it node.Item) { a.say("Left note %s in %s.", a.bold("%s", short(it.ID)), it.Pack) })
		},
	}
	cmd.Flags().StringVar(&req.Thread, "thread", "", "the piece of work; the note replaces its last one")
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack that it belongs to (default personal)")
	return cmd
}
