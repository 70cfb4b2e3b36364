package api

import "kith/node"

// The use cases of learning, dreaming and forgetting.
var (
	Feedback     = define("feedback", node.Feedback)
	Outcome      = define("outcome", node.Outcome)
	Keep         = define("keep", node.Keep)
	Stats        = define("stats", node.Stats)
	History      = define("history", node.History)
	Forget       = define("forget", node.Forget)
	Forgotten    = define("forgotten", node.Forgotten)
	Dream        = define("dream", node.Dream)
	DreamLog     = define("dream/log", node.DreamLog)
	UndoDream    = define("dream/undo", node.UndoDream)
	Skills       = define("skills", node.Skills)
	ExportSkills = define("skills/export", node.ExportSkills)
	SetLearning  = define("learning", node.SetLearning)
)
