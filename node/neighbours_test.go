package node

import (
	"fmt"
	"testing"
)

func TestADreamProposesAnAliasAndAPersonDecides(t *testing.T) {
	r := newRig(t, "Alice")
	r.relate("", "checkout | calls | billing")
	r.relate("", "Billing-Service | runs on | rds", "billing api | runs on | ec2")
	around := func() string {
		n := do(r, "coder", Neighbours, "Billing")
		return fmt.Sprint(n.Entity, n.In, n.Out, len(n.Items))
	}
	dreamt := do(r, person, Dream, DreamRequest{})
	if dreamt.Counts[Proposed] != 1 || around() != "billing[{calls checkout}] [] 1" {
		t.Fatalf("the dream did %+v, and left %s", dreamt, around())
	}
	if again := do(r, person, Dream, DreamRequest{}); again.Counts[Proposed] != 0 {
		t.Errorf("a second dream did %+v", again)
	}
	do(r, person, Promote, PromoteRequest{All: true, Pack: "personal"})
	if got := around(); got != "billing-service[{calls checkout}] [{runs_on rds}] 3" {
		t.Errorf("with the alias: %s", got)
	}
}
