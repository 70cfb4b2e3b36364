package mcp

import (
	"context"
	"fmt"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

const listSchema = `{"type":"object","properties":{"thread":{"type":"string"},"query":{"type":"string"},"pack":{"type":"string"},"limit":{"type":"integer"}}}`

func init() {
	offer(&tool{
		name:        "task_add",
		description: "Defer a piece of work. All of your user's agents see it.",
		schema: `{"type":"object","required":["text"],"properties":{"text":{"type":"string"},"why":{"type":"string"},` +
			`"priority":{"enum":["high","normal","low"]},"from":{"type":"string","description":"YYYY-MM-DD, when it can begin"},"thread":{"type":"string"},"pack":{"type":"string"}}}`,
		call: calls(callAddTask, func(it node.Item) string { return fmt.Sprintf("Added task %s in %s.", it.ID, quoted(it.Pack)) }),
	}, &tool{
		name: "task_list", description: "List the open tasks. The first is what is next.",
		schema: listSchema, call: calls(api.Tasks.Call, tellListed),
	}, &tool{
		name: "task_done", description: "Close a task, or a hand-over note whose work is finished.",
		schema: `{"type":"object","required":["id"],"properties":{"id":{"type":"string"},"note":{"type":"string"}}}`,
		call:   calls(api.CloseTask.Call, func(node.Items) string { return "Closed." }),
	}, &tool{
		name: "handover",
		description: "Before you stop, say what is done, what you decided and why, what failed, and the next step. " +
			"The next agent's brief has this note and the tasks, but not your unreviewed claims.",
		schema: `{"type":"object","required":["text"],"properties":{"text":{"type":"string"},"thread":{"type":"string"},"pack":{"type":"string"}}}`,
		call:   calls(api.HandOver.Call, func(it node.Item) string { return fmt.Sprintf("Left note %s for the next agent.", it.ID) }),
	}, &tool{
		name: "decisions", description: "List decisions, dead ends and lessons with their reasons, the weightiest first.",
		schema: listSchema, call: calls(api.Decisions.Call, tellListed),
	}, &tool{
		name: "withdraw", description: "Take back a claim of your own that proved false.",
		schema: `{"type":"object","required":["id","reason"],"properties":{"id":{"type":"string"},"reason":{"type":"string"}}}`,
		call:   calls(callWithdraw, func(node.Items) string { return "Withdrawn." }),
	})
}

type taskArgs struct {
	node.TaskRequest
	From string `json:"from"`
}

func callAddTask(ctx context.Context, c *api.Client, args taskArgs) (it node.Item, err error) {
	if args.TaskRequest.From, err = parseDate(args.From); err != nil {
		return it, err
	}
	return api.AddTask.Call(ctx, c, args.TaskRequest)
}

type withdrawArgs struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

func callWithdraw(ctx context.Context, c *api.Client, args withdrawArgs) (node.Items, error) {
	return api.Withdraw.Call(ctx, c, node.RetractRequest{ID: args.ID, Reason: args.Reason})
}

func tellListed(l node.Listed) string {
	if l.Total == 0 {
		return "There are none.\n"
	}
	var b strings.Builder
	b.WriteString(frame)
	writeWork(&b, l.Items)
	if more := l.Total - len(l.Items); more > 0 {
		fmt.Fprintf(&b, "And %d more.\n", more)
	}
	return b.String()
}
