package api

import "kith/node"

// The use cases of the models.
var (
	ShowModels = define("model/show", node.ShowModels)
	UseModel   = define("model/use", node.UseModel)
	PullModels = define("model/pull", node.PullModels)
)
