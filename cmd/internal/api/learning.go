package api

import "kith/node"

// The use cases of learning from use.
var (
	Feedback    = define("feedback", node.Feedback)
	Outcome     = define("outcome", node.Outcome)
	Keep        = define("keep", node.Keep)
	SetLearning = define("learning", node.SetLearning)
)
