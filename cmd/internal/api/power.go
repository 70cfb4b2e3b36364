package api

import "kith/node"

// The use cases of the low-power profile.
var (
	SetPower = define("power/set", node.SetPower)
	Burst    = define("power/sync", node.Burst)
)
