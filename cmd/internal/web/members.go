package web

import "kith/node"

func init() {
	member := func(v *visit) node.MemberRequest {
		return node.MemberRequest{Pack: v.field("pack"), Person: v.field("person"), Role: v.field("role")}
	}
	act("/member/rank", does(node.RankMember, "Their rank has changed.", member))
	act("/member/remove", does(node.RemoveMember, "They are out. Each member stops sharing with them on hearing of it.", member))
	act("/member/owner", does(node.HandOverPack, "They now own the pack, and you are an admin.", member))
	act("/leave", does(node.LeavePack, "You have left. The members learn of it when this device next reaches one.", member))
}
