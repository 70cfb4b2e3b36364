package node

import (
	"fmt"
	"testing"
)

func TestAnImportedClaimLeavesWithoutItsPathOrItsConversationsTitle(t *testing.T) {
	team := newTeam(t, "Ann", "Bob")
	ann, bob := team[0], team[1]
	const export = `[{"uuid": "c1", "name": "Leaving my job", "chat_messages": [{"uuid": "m1", "sender": "human", "text": "Postgres needs a weekly vacuum"}]}]`
	path := ann.importText("diary.json", export)
	do(ann, person, Import, ImportRequest{Paths: []string{path}, Pack: "team", Tier: "claim"})
	claim := do(ann, person, Inbox, InboxRequest{}).Items[0]
	if own := do(ann, person, Why, claim.ID).Item; own.Source != path || own.Place != `message 1 of "Leaving my job"` {
		t.Errorf("its importer is shown %q, %q", own.Source, own.Place)
	}

	do(ann, person, Promote, PromoteRequest{All: true, Pack: "team"})
	bob.pull(ann)
	got := do(bob, person, Why, claim.ID).Item
	if shown := fmt.Sprint(got.Text, "|", got.Ref, "|", got.Place); shown != "Postgres needs a weekly vacuum|m1|message 1" {
		t.Errorf("the member got %q", shown)
	}
	bob.holdsNowhere("Leaving my job")
	bob.holdsNowhere("diary")
}
