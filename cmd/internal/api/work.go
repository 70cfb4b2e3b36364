package api

import "kith/node"

// The use cases of long tasks.
var (
	Brief     = define("brief", node.Brief)
	Decisions = define("decisions", node.Decisions)
	AddTask   = define("task/add", node.AddTask)
	Tasks     = define("task/list", node.Tasks)
	CloseTask = define("task/close", node.CloseTask)
	HandOver  = define("handover", node.HandOver)
)
