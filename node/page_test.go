package node

import (
	"context"
	"testing"
	"time"
)

func TestAnUndoneDecisionWaitsForAPersonAgain(t *testing.T) {
	const fact = "Deploys go out on Tuesdays"
	for name, decide := range map[string]func(context.Context, *Session, DecideRequest) (Decided, error){"admit": Admit, "reject": Reject} {
		t.Run(name, func(t *testing.T) {
			team := newTeam(t, "Alice", "Bob")
			alice, bob := team[0], team[1]
			id := alice.share(fact, "")
			bob.pull(alice)
			do(bob, person, Trust, TrustRequest{Person: "Alice", Level: "trusted"})
			decided := do(bob, person, decide, DecideRequest{IDs: []string{id}}).Items[0].Pinned()

			refused(bob, "coder", "only a person", Reopen, ReopenRequest{ID: decided})
			do(bob, person, Reopen, ReopenRequest{ID: decided})
			bob.pull(alice) // the rule gets its turn
			bob.recalls("coder", "deploys")
			if waiting := do(bob, person, Inbox, InboxRequest{}).Total; waiting != 1 {
				t.Errorf("%d items wait", waiting)
			}
			refused(bob, person, "no admission or rejection to undo", Reopen, ReopenRequest{ID: id})

			do(bob, person, Admit, DecideRequest{IDs: []string{id}})
			refused(bob, person, "has changed since", Reopen, ReopenRequest{ID: decided})
			bob.recalls("coder", "deploys", fact)
		})
	}
}

func TestARehearsalSeesWhatAnAgentWouldAndLeavesNoTrace(t *testing.T) {
	r := newRig(t, "Alice")
	do(r, "coder", Remember, RememberRequest{Text: "Deploys go out on Tuesdays"})
	for agent, want := range map[string]int{"coder": 1, "writer": 0} {
		req := RehearseRequest{RecallRequest{Query: "deploys"}, agent}
		if got := do(r, person, Rehearse, req).Results; len(got) != want {
			t.Errorf("as %s: %+v", agent, got)
		}
		refused(r, "writer", "only a person", Rehearse, req)
	}
	if served := do(r, person, Audit, AuditRequest{}).Served; len(served) != 0 {
		t.Errorf("the audit holds %+v", served)
	}
}

func TestSigningInIsOnceAndForALimitedTime(t *testing.T) {
	r := newRig(t, "Alice")
	refused(r, "coder", "only a person", SignInCode, struct{}{})
	code, late := do(r, person, SignInCode, struct{}{}), do(r, person, SignInCode, struct{}{})
	r.must(r.SignIn(code, "first"))
	if r.SignIn(code, "second") == nil || r.SignedIn("second") || r.SignedIn(late) {
		t.Error("a code worked twice, or as a browser's secret")
	}
	r.wait(SignInLife + time.Second)
	if r.SignIn(late, "late") == nil || !r.SignedIn("first") {
		t.Error("a code outlived its time, or a browser did not")
	}
	if r.wait(BrowserLife); r.SignedIn("first") {
		t.Error("a browser outlived its time")
	}
}

func TestRevokingATokenEndsTheSignInsThatItMade(t *testing.T) {
	r := newRig(t, "Alice")
	token := do(r, person, MintToken, "script")
	s, err := r.Session(Caller{Token: token.Token})
	r.must(err)
	var codes [2]string
	for i := range codes {
		codes[i], err = SignInCode(t.Context(), s, struct{}{})
		r.must(err)
	}
	r.must(r.SignIn(codes[0], "script"))
	r.must(r.SignIn(do(r, person, SignInCode, struct{}{}), "person"))
	if !r.SignedIn("script") {
		t.Fatal("a token's link signs nobody in")
	}
	do(r, person, RevokeToken, token.ID)
	if r.SignedIn("script") || r.SignIn(codes[1], "late") == nil || !r.SignedIn("person") {
		t.Error("a browser or a link outlived its token, or another browser ended with it")
	}
}
