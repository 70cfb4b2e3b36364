package api

import "kith/node"

// The use cases of getting everything out.
var (
	Backup          = define("backup", node.Backup)
	ScheduleBackups = define("backup/schedule", node.ScheduleBackups)
	Export          = define("export", node.Export)
)
