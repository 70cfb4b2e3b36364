package node

import "testing"

func TestSomeoneWhoLeftIsToldThatTheyAreNotInThePack(t *testing.T) {
	bob := newTeam(t, "Ann", "Bob")[1]
	id := do(bob, person, Remember, RememberRequest{Text: "The walrus plan", Pack: "team"}).ID
	do(bob, person, LeavePack, MemberRequest{Pack: "team"})
	refused(bob, person, "you are not in team", Promote, PromoteRequest{IDs: []string{id}})
	refused(bob, person, "you are not in team", Invite, InviteRequest{Pack: "team"})
}
