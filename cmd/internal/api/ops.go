package api

import "kith/node"

// The use cases of remembering, reviewing and recalling.
var (
	Status   = define("status", node.Status)
	Verify   = define("verify", node.Verify)
	Remember = define("remember", node.Remember)
	Inbox    = define("inbox", node.Inbox)
	Promote  = define("promote", node.Promote)
	Admit    = define("admit", node.Admit)
	Reject   = define("reject", node.Reject)
	Trust    = define("trust", node.Trust)
	Recall   = define("recall", node.Recall)
	Why      = define("why", node.Why)
	Retract  = define("retract", node.Retract)
	Withdraw = define("withdraw", node.Withdraw)

	CreatePack = define("pack/create", node.CreatePack)
	ListPacks  = define("pack/list", node.ListPacks)
	SetClaims  = define("pack/claims", node.SetClaims)

	MintToken   = define("token/mint", node.MintToken)
	ListTokens  = define("token/list", node.ListTokens)
	RevokeToken = define("token/revoke", node.RevokeToken)
)
