package page

import (
	"strings"
	"testing"

	"kith/node"
	"kith/ontology"
	"kith/testnet"
)

// agree answers the page's next question, which a headless browser cannot show.
func (b *tab) agree(yes bool) {
	b.T.Helper()
	eval[bool](b, script(`window.confirm = () => (window.asked = true, %s); true`, yes))
}

// act presses a control, and waits for the page that then says so.
func (b *tab) act(scope, label, says string) {
	b.T.Helper()
	eval[string](b, `document.getElementById("toast").textContent = ""`)
	b.press(scope, label)
	b.sees(says)
}

func TestAnOwnerSetsTrustAndRankAndRemoves(t *testing.T) {
	alice, _ := team(t)
	bob := func() (found node.Member) {
		for _, m := range alice.Status().Packs[1].Members {
			if !m.You {
				found = m
			}
		}
		return found
	}
	b := open(alice, phone)
	b.visit("pack/" + alice.Status().Packs[1].ID)
	b.agree(false)
	b.press("#people", "Trust")
	b.until("window.asked")
	if m := bob(); m.Trust != "review" {
		t.Errorf("after a no, Bob is %+v", m)
	}
	b.agree(true)
	b.act("#people", "Trust", "Your trust has changed")
	b.press("#people", "Rank")
	b.act("#people", "Reader", "Their rank has changed")
	if m := bob(); m.Trust != "trusted" || m.Role != "reader" {
		t.Errorf("Bob is %+v", m)
	}
	b.agree(true)
	b.press("#people", "Rank")
	b.act("#people", "Remove", "They are out")
	if m := bob(); m.Name != "" {
		t.Errorf("Bob is still %+v", m)
	}
}

func TestADeviceIsLinkedAndRevoked(t *testing.T) {
	chromium(t)
	b := open(testnet.New(t, "Alice"), phone)
	b.visit("devices")
	b.press("main", "Make a link")
	testnet.Empty(t).Must("device", "join", b.value("#link"))
	b.visit("devices")
	b.press("main", "Lost or retired")
	b.press("main", "Revoke")
	b.act("main", "Revoke for good", "Revoked")
	for _, d := range testnet.JSON[node.Devices](b.Node, "device", "list").Devices {
		if d.Revoked == d.This {
			t.Errorf("%+v", d)
		}
	}
}

func TestGrantsTasksDoubtsAndForgetting(t *testing.T) {
	chromium(t)
	n := testnet.New(t, "Alice")
	id, agent := n.Share("personal", "Backups run at two"), n.Agent("coder")
	agent.Recall("backups")
	b := open(n, laptop)

	b.visit("agents")
	b.act(`[aria-label="coder"]`, "None", "The grant has changed")
	if found := agent.Recall("backups"); len(found) != 0 {
		t.Errorf("with no grant, the agent recalls %+v", found)
	}

	b.visit("work")
	b.fill("[name=text]", "Rotate the keys")
	b.act("#tasks", "Add", "will see it in their brief")
	b.act("#tasks", "Done", "Done.")
	if tasks := eval[string](b, `document.getElementById("tasks").innerText`); strings.Contains(tasks, "Rotate") {
		t.Errorf("the tasks are %q", tasks)
	}

	b.visit("item/" + id)
	b.act("main", "Wrong", "Noted")
	b.visit("inbox")
	b.sees("reported as wrong")
	b.act(card(id), "Keep as it is", "Kept as it is")
	if waiting := n.Status().Waiting; waiting != 0 {
		t.Errorf("%d items still wait", waiting)
	}

	b.visit("item/" + id)
	b.press("main", "Forget")
	b.fill("#forget [name=reason]", "It moved")
	b.press("#forget form", "Forget")
	b.sees("1 item will go")
	if state := n.Why(id).Item.State; state != ontology.Active {
		t.Fatalf("before the second press it is %s", state)
	}
	b.act("#forget", "Forget for good", "The text of this item is not here")
	b.visit("forgotten")
	b.sees("It moved")
}
