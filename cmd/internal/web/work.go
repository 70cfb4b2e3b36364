package web

import (
	"errors"

	"kith/node"
)

func init() {
	page("/work", func(v *visit) (view, error) {
		req := node.WorkRequest{Pack: v.field("pack"), Limit: pageSize}
		tasks, tasksErr := call(v, node.Tasks, req)
		decisions, decisionsErr := call(v, node.Decisions, req)
		list, err := call(v, node.ListPacks, struct{}{})
		data := map[string]any{"Tasks": tasks, "Decisions": decisions, "Packs": list.Packs, "Pack": req.Pack}
		return view{"Work", "work", "work", data}, errors.Join(tasksErr, decisionsErr, err)
	})
	act("/task", does(node.AddTask, "Your agents will see it in their brief.", func(v *visit) node.TaskRequest {
		return node.TaskRequest{Text: v.field("text"), Pack: v.field("pack")}
	}))
	act("/task/done", does(node.CloseTask, "Done.", func(v *visit) node.DoneRequest { return node.DoneRequest{ID: v.field("id")} }))
}
