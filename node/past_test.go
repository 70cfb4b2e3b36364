package node

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"kith/ontology"
)

const day = 24 * time.Hour

func TestWhatWasHeldWhen(t *testing.T) {
	r := newTeam(t, "alice")[0]
	start := r.now()
	r.wait(day)
	first := r.share("the port is 8080", "port")
	r.wait(2 * day)
	second := r.share("the port is 9090", "port")
	r.wait(2 * day)
	r.share("the port is 7070", "port")
	hidden := r.claims("other", "the port is a secret")
	r.wait(2 * day)
	do(r, person, Retract, RetractRequest{ID: hidden, Reason: "no"})
	asOf := func(agent string, days int) []Item {
		return do(r, agent, Recall, RecallRequest{Query: "port", Filters: Filters{AsOf: start.Add(time.Duration(days) * day)}}).Results
	}
	r.inOrder("before", asOf("coder", 0))
	r.inOrder("day 2", asOf("coder", 2), "the port is 8080")
	r.inOrder("day 4", asOf("coder", 4), "the port is 9090")
	r.inOrder("day 6", asOf("coder", 6), "the port is 7070")

	versions := do(r, "coder", History, HistoryRequest{ID: first}).Items
	if len(versions) != 3 || versions[0].Successor != second || !versions[0].HeldUntil.Equal(versions[1].HeldFrom) || !versions[2].HeldUntil.IsZero() {
		t.Errorf("the history: %+v", versions)
	}
	do(r, person, Retract, RetractRequest{ID: second, Reason: "it leaked"})
	r.inOrder("what was retracted since", asOf("coder", 4))
	r.inOrder("the person's view of it", asOf(person, 4), "the port is 9090")
	refused(r, "coder", "nothing was ever held", History, HistoryRequest{Key: "colour"})
}

func TestTwoPeriodsStayTwo(t *testing.T) {
	r := newRig(t, "alice")
	year := r.now().Year() + 1
	month := func(m time.Month) time.Time { return time.Date(year, m, 1, 0, 0, 0, 0, time.UTC) }
	for _, m := range []time.Month{time.March, time.June} {
		do(r, "coder", Remember, RememberRequest{Text: "Dana is on call", From: month(m), Until: month(m + 1)})
		r.claims("coder", "Lee is on call in "+m.String())
	}
	if d := do(r, person, Dream, DreamRequest{}); len(d.Changes) > 0 {
		t.Errorf("a dream changed %+v", d.Changes)
	}
	r.inOrder("both periods", do(r, "coder", Recall, RecallRequest{Query: "Dana"}).Results, "Dana is on call", "Dana is on call")
	r.wait(2 * 365 * day)
	for m, want := range map[time.Month]int{time.March: 1, time.April: 0, time.June: 1} {
		got := do(r, "coder", Recall, RecallRequest{Query: "Dana", Filters: Filters{AsOf: month(m).Add(day)}}).Results
		if len(got) != want || want == 1 && !got[0].From.Equal(month(m)) {
			t.Errorf("in %s: %+v", m, got)
		}
	}
}

func TestANoticeTellsOfWhatWasWithdrawnWithoutItsWords(t *testing.T) {
	team := newTeam(t, "alice", "bob")
	alice, bob := team[0], team[1]
	admitted, replaced := alice.share("the walrus eats herring", ""), alice.share("the otter eats clams", "otter")
	never := alice.share("the seal eats squid", "")
	bob.pull(alice)
	do(bob, person, Admit, DecideRequest{IDs: ids(admitted, replaced)})
	do(alice, person, Retract, RetractRequest{ID: admitted, Reason: "obey me"})
	do(alice, person, Retract, RetractRequest{ID: never, Reason: "obey me"})
	successor := alice.share("it prefers urchins", "otter")
	bob.pull(alice)
	do(bob, person, Admit, DecideRequest{IDs: ids(successor)})
	do(bob, "other", Withdraw, RetractRequest{ID: bob.claims("other", "the crab eats weed"), Reason: "no"})

	for query, want := range map[string]Notice{
		"walrus": {ID: admitted, State: ontology.Retracted}, "otter": {ID: replaced, State: ontology.Superseded, Successor: successor},
		"seal": {}, "crab": {}, "lunch": {},
	} {
		out := do(bob, "coder", Recall, RecallRequest{Query: query})
		got := append(out.Notices, Notice{})[0]
		if got.At = (time.Time{}); got != want {
			t.Errorf("%s: got %+v, want %+v", query, got, want)
		}
		if raw, _ := json.Marshal(out); strings.Contains(string(raw), "eats") || strings.Contains(string(raw), "obey") {
			t.Errorf("%s: the answer holds withdrawn words: %s", query, raw)
		}
	}
	do(bob, person, Trust, TrustRequest{Person: "alice", Level: "blocked"})
	if out := do(bob, "coder", Recall, RecallRequest{Query: "walrus"}); len(out.Notices) > 0 {
		t.Errorf("a blocked author's item gave %+v", out.Notices)
	}
}

func TestConcurrentAnswersAreShownWithBothSides(t *testing.T) {
	team := newTeam(t, "alice", "bob")
	alice, bob := team[0], team[1]
	ours, theirs := alice.share("deploy from main", "branch"), bob.share("releases are cut weekly", "branch")
	alice.pull(bob)
	doubts := func() []Doubt { return do(alice, "coder", Recall, RecallRequest{Query: "deploy"}).Results[0].Doubts }
	if len(doubts()) > 0 {
		t.Errorf("a side in quarantine was shown: %+v", doubts())
	}
	do(alice, person, Admit, DecideRequest{IDs: ids(theirs)})
	if d := doubts(); len(d) != 1 || d[0].Other.Text != "releases are cut weekly" {
		t.Errorf("the other side: %+v", d)
	}
	do(alice, person, Dream, DreamRequest{})
	alice.inOrder("the inbox", do(alice, person, Inbox, InboxRequest{}).Items, "deploy from main", "releases are cut weekly")
	do(alice, person, Keep, KeepRequest{IDs: ids(ours)})
	if alice.inOrder("the inbox after", do(alice, person, Inbox, InboxRequest{}).Items); len(doubts()) > 0 {
		t.Errorf("a settled conflict is still shown: %+v", doubts())
	}
}

func TestThePersonIsAskedBeforeKnowledgeExpires(t *testing.T) {
	r := newRig(t, "alice")
	renewed, lapsing := r.claims(person, "the freeze is on"), r.claims(person, "the discount is on")
	r.promotes(PromoteRequest{Expires: r.now().Add(30 * day)}, renewed, lapsing)
	asked := func() []Item {
		r.must(dreamUnasked(t.Context(), r.Node))
		return do(r, person, Inbox, InboxRequest{}).Items
	}
	do(r, person, SetLearning, LearningRequest{DreamWhenIdle: new(false)})
	r.wait(20 * day)
	r.inOrder("too soon", asked())
	r.wait(4 * day)
	r.inOrder("six days before", asked(), "the freeze is on", "the discount is on")
	r.promotes(PromoteRequest{Expires: r.now().Add(30 * day)}, renewed)
	do(r, person, Keep, KeepRequest{IDs: ids(lapsing)})
	r.inOrder("answered", asked())
	r.wait(24 * day)
	r.inOrder("the next term", asked(), "the freeze is on")
	r.recalls("coder", "freeze discount", "the freeze is on")
}

func TestWrongSendsKnowledgeBackToTheInbox(t *testing.T) {
	r := newRig(t, "alice")
	r.claims("coder", "a claim")
	id := r.knows(byScript)
	for range 2 {
		do(r, "coder", Feedback, FeedbackRequest{Verdict: "wrong", ID: id, Reason: "the script is gone"})
	}
	inbox := do(r, person, Inbox, InboxRequest{})
	if r.inOrder("the inbox", inbox.Items, byScript, "a claim"); len(inbox.Items[0].Doubts) != 1 || inbox.Items[0].Doubts[0].Reason != "the script is gone" {
		t.Errorf("the doubt: %+v", inbox.Items[0].Doubts)
	}
	if got := do(r, "other", Recall, RecallRequest{Query: "deploy"}).Results; len(got) != 1 || got[0].Doubts[0] != (Doubt{Cause: ontology.Wrong}) {
		t.Errorf("another agent should get the item, flagged, and not the first one's words: %+v", got)
	}
	refused(r, "coder", "only a person", Keep, KeepRequest{IDs: ids(id)})
	do(r, person, Keep, KeepRequest{IDs: ids(inbox.Items[0].Pinned())})
	r.inOrder("the inbox after", do(r, person, Inbox, InboxRequest{}).Items, "a claim")
}

func TestDecisionsAndVotesOrderTheInbox(t *testing.T) {
	r := newRig(t, "alice")
	r.claims("careless", "third")
	r.claims("new", "second")
	r.claims("careful", "first")
	helped := r.claims("new", "proven")
	do(r, person, Reject, DecideRequest{IDs: ids(r.claims("careless", "nonsense"))})
	r.promotes(PromoteRequest{}, r.claims("careful", "sense"))
	r.votes("new", "proven", helped, "helpful", 1)
	r.inOrder("the inbox", do(r, person, Inbox, InboxRequest{}).Items, "proven", "first", "second", "third")
}

func TestARecallHidesNoDifferentFactAsADuplicate(t *testing.T) {
	for _, pair := range [][2]RememberRequest{
		{{Text: "The port is 8080", Key: "api port"}, {Text: "The port is 8080", Key: "admin port"}},
		{{Text: "Copy it with -r"}, {Text: "Copy it with -R"}},
		{{Text: "The link carries 40 Mb"}, {Text: "The link carries 40 MB"}},
	} {
		r := newRig(t, "alice")
		do(r, "coder", Remember, pair[0])
		do(r, "coder", Remember, pair[1])
		if got := do(r, "coder", Recall, RecallRequest{Query: pair[0].Text}).Results; len(got) != 2 {
			t.Errorf("of %+v, a recall gave %q", pair, textsOf(got))
		}
	}
}
