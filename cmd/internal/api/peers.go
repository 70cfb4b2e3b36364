package api

import "kith/node"

// The use cases of sharing a pack.
var (
	Invite       = define("invite", node.Invite)
	ListInvites  = define("invite/list", node.ListInvites)
	CancelInvite = define("invite/cancel", node.CancelInvite)
	Join         = define("join", node.Join)
	Peers        = define("peers", node.Peers)
	SetRelays    = define("pack/relays", node.SetRelays)
)
