package node

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func textsOf(items []Item) []string {
	list := make([]string, len(items))
	for i := range items {
		list[i] = items[i].Text
	}
	return list
}

// inOrder checks that items have exactly these texts.
func (r *rig) inOrder(what string, items []Item, want ...string) {
	r.t.Helper()
	if got := textsOf(items); !slices.Equal(got, want) {
		r.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (r *rig) claims(agent, text string) string {
	r.t.Helper()
	return do(r, agent, Remember, RememberRequest{Text: text}).ID
}

func (r *rig) promotes(req PromoteRequest, ids ...string) {
	r.t.Helper()
	req.IDs = ids
	do(r, person, Promote, req)
}

func TestWorkPassesBetweenAgentsButNotToATeammate(t *testing.T) {
	team := newTeam(t, "alice", "bob")
	alice, bob := team[0], team[1]
	add := func(req TaskRequest) string { req.Pack = "team"; return do(alice, "first", AddTask, req).ID }
	add(TaskRequest{Text: "tidy up", Priority: "low"})
	older := add(TaskRequest{Text: "write the migration"})
	add(TaskRequest{Text: "write its test"})
	add(TaskRequest{Text: "drop the old table", Priority: "high", From: time.Now().Add(time.Hour)})
	add(TaskRequest{Text: "fix the outage", Priority: "high"})
	do(alice, "first", Remember, RememberRequest{Text: "an unreviewed decision", Kind: "decision", Pack: "team"})
	do(alice, "first", HandOver, HandoverRequest{Text: "halfway", Thread: "db", Pack: "team"})
	do(alice, "second", HandOver, HandoverRequest{Text: "nearly done", Thread: "db", Pack: "team"})
	do(alice, "second", CloseTask, DoneRequest{ID: older})

	b := do(alice, "third", Brief, BriefRequest{})
	alice.inOrder("tasks", b.Tasks, "fix the outage", "write its test", "tidy up", "drop the old table")
	alice.inOrder("hand-overs", b.Handovers, "nearly done")
	alice.inOrder("another agent's decisions", b.Decisions)
	alice.inOrder("the inbox", do(alice, person, Inbox, InboxRequest{}).Items, "an unreviewed decision")
	alice.wait(2 * time.Hour)
	alice.inOrder("next", do(alice, "third", Tasks, WorkRequest{Limit: 1}).Items, "drop the old table")

	bob.pull(alice)
	b = do(bob, person, Brief, BriefRequest{})
	bob.inOrder("a teammate's brief", slices.Concat(b.Tasks, b.Handovers, b.Decisions))

	refused(alice, "first", "not a task", CloseTask, DoneRequest{ID: alice.claims("first", "a fact")})
	refused(alice, "first", "not an open task", CloseTask, DoneRequest{ID: older})
	refused(alice, "first", "high, normal or low", AddTask, TaskRequest{Text: "x", Priority: "urgent"})
	shared := add(TaskRequest{Text: "a shared task"})
	alice.promotes(PromoteRequest{}, shared)
	refused(alice, "first", "only a person", CloseTask, DoneRequest{ID: shared})
}

func TestTheNarrowerPacksPreferenceWins(t *testing.T) {
	alice := newTeam(t, "alice", "bob", "carol")[0]
	do(alice, person, CreatePack, "pair")
	prefer := func(agent, pack, key, text string) {
		id := do(alice, agent, Remember, RememberRequest{Text: text, Kind: "preference", Key: key, Pack: pack}).ID
		if agent == person {
			alice.promotes(PromoteRequest{}, id)
		}
	}
	prefer(person, "team", "indent", "two spaces")
	prefer(person, "team", "quotes", "double quotes")
	prefer(person, "team", "width", "80 columns")
	prefer(person, "pair", "quotes", "single quotes")
	prefer(person, "personal", "indent", "tabs")
	prefer("coder", "personal", "width", "120 columns")
	alice.promotes(PromoteRequest{Wisdom: true}, do(alice, person, Remember, RememberRequest{Text: "review everything", Pack: "team"}).ID)
	alice.inOrder("all packs", do(alice, "coder", Brief, BriefRequest{}).Guidance, "review everything", "tabs", "single quotes", "80 columns")
	alice.inOrder("one pack", do(alice, "coder", Brief, BriefRequest{Pack: "team"}).Guidance, "review everything", "tabs", "80 columns", "double quotes")
}

func TestABriefKeepsToItsBudgetAndStarvesNoSection(t *testing.T) {
	r := newRig(t, "alice")
	for i := range 30 {
		for _, kind := range []string{"decision", "preference", "task", "handover"} {
			do(r, "coder", Remember, RememberRequest{Kind: kind, Text: fmt.Sprint(kind, i, strings.Repeat(" and so on", i*i))})
		}
	}
	for _, budget := range []int{100, 300, 1000, 5000} {
		b := do(r, "coder", Brief, BriefRequest{Budget: budget})
		shown := len(b.Guidance) + len(b.Decisions) + len(b.Tasks) + len(b.Handovers)
		if cost := tokens(&b); cost > budget || shown+b.Omitted != 120 {
			t.Errorf("a budget of %d: %d tokens, %d shown and %d omitted", budget, cost, shown, b.Omitted)
		}
		if budget >= 1000 && len(b.Guidance)*len(b.Decisions)*len(b.Tasks)*len(b.Handovers) == 0 {
			t.Errorf("a budget of %d left a section empty: %+v", budget, b)
		}
	}
	refused(r, "coder", "budget", Brief, BriefRequest{Budget: 5})
}

func TestDecisionsRankByWhatRestsOnThemAndByTheQuery(t *testing.T) {
	r := newRig(t, "alice")
	decide := func(text, thread string, evidence ...string) string {
		return do(r, "coder", Remember, RememberRequest{Text: text, Kind: "decision", Thread: thread, Evidence: evidence}).ID
	}
	base := decide("store sessions in Postgres", "auth")
	decide("hash passwords with argon2", "auth")
	decide("index the expiry column", "auth", base)
	decide("use a blue logo", "site")
	r.inOrder("the thread", do(r, "coder", Decisions, WorkRequest{Thread: "auth"}).Items,
		"store sessions in Postgres", "index the expiry column", "hash passwords with argon2")
	r.inOrder("a query", do(r, "coder", Decisions, WorkRequest{Thread: "auth", Query: "how are passwords hashed? logo", Limit: 2}).Items,
		"hash passwords with argon2", "store sessions in Postgres")
}
