package api

import "kith/node"

// The use cases of verifying what comes in, and of watching over agents.
var (
	Endorse = define("endorse", node.Endorse)
	Dispute = define("dispute", node.Dispute)
	Audit   = define("audit", node.Audit)

	ListAgents = define("agent/list", node.ListAgents)
	Grant      = define("agent/grant", node.Grant)
	Revoke     = define("agent/revoke", node.Revoke)
	ClosePack  = define("agent/close", node.ClosePack)
)
