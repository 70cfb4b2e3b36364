package node

import (
	"strings"
	"testing"
	"time"
)

// first returns the text of a query's best result.
func (r *rig) first(agent, query string) string {
	r.t.Helper()
	return append(textsOf(do(r, agent, Recall, RecallRequest{Query: query}).Results), "")[0]
}

// votes asks a query, and judges one item as an answer to it.
func (r *rig) votes(agent, query, id, verdict string, times int) {
	r.t.Helper()
	for range times {
		recalled := do(r, agent, Recall, RecallRequest{Query: query})
		do(r, agent, Feedback, FeedbackRequest{Verdict: verdict, ID: id, RecallID: recalled.RecallID})
	}
}

func (r *rig) knows(text string) string {
	r.t.Helper()
	id := r.claims(person, text)
	r.promotes(PromoteRequest{}, id)
	return id
}

func (r *rig) restart() {
	r.t.Helper()
	r.must(r.Close())
	r.open(r.home, r.disk)
}

const (
	byScript = "Deploy the service with the script"
	byHand   = "Deploy the service with the console"
)

func TestVotesCountForSimilarQueriesAndOutliveARestart(t *testing.T) {
	r := newRig(t, "alice")
	script, hand := r.knows(byScript), r.knows(byHand)
	r.votes("coder", "deploy the service to staging", script, "helpful", 2)
	r.votes("coder", "deploy the service to production", hand, "helpful", 3)
	r.restart()
	for query, want := range map[string]string{"staging: deploying our service": byScript, "production: deploying our service": byHand} {
		if got := r.first("other", query); got != want {
			t.Errorf("%q found %q first", query, got)
		}
	}
	off := float32(0)
	refused(r, "coder", "only a person", SetLearning, LearningRequest{Lambda: &off})
	do(r, person, SetLearning, LearningRequest{Lambda: &off})
	if got := r.first("other", "staging: deploying our service"); got != byHand {
		t.Errorf("with lambda 0, %q came first", got)
	}
}

func TestVotesLiftNothingIrrelevant(t *testing.T) {
	r := newRig(t, "alice")
	r.knows("Rotate the signing certificate with certctl")
	lunch, weak := r.knows("Lunch is at noon"), r.knows("We rotate the on-call duty")
	r.votes(person, "rotate the signing certificate", lunch, "helpful", 10)
	r.votes(person, "rotate the signing certificate", weak, "helpful", 10)
	got := do(r, person, Recall, RecallRequest{Query: "rotate the signing certificate", AllRanks: true}).Results
	r.inOrder("all ranks", got, "Rotate the signing certificate with certctl", "We rotate the on-call duty")
}

func TestOneAgentCannotStuffTheBallot(t *testing.T) {
	r := newRig(t, "alice")
	script := r.knows(byScript)
	r.knows(byHand)
	for _, agent := range []string{"a", "b", "c"} {
		r.votes(agent, "deploy the service", script, "unhelpful", 1)
	}
	r.votes("eager", "deploy the service", script, "helpful", 50)
	if got := r.first("other", "deploy the service"); got != byHand {
		t.Errorf("fifty votes of one agent outweighed three agents: %q", got)
	}
}

func TestVotesFade(t *testing.T) {
	r := newRig(t, "alice")
	r.votes("coder", "deploy the service", r.knows(byScript), "helpful", 1)
	lift := func() float32 {
		it := do(r, "coder", Recall, RecallRequest{Query: "deploy the service", Explain: true}).Results[0]
		return it.Signals[len(it.Signals)-1].Share / it.Score
	}
	fresh := lift()
	if r.wait(365 * 24 * time.Hour); fresh < 0.1 || lift() > fresh/4 {
		t.Errorf("utility's part of the score went from %v to %v in a year", fresh, lift())
	}
}

func TestALessonComesFirstOnASimilarTask(t *testing.T) {
	r := newRig(t, "alice")
	r.knows("The retry limit of the billing worker is set in worker.go")
	r.knows("The billing worker has a retry queue")
	const lesson = "Grepping the source finds nothing: settings are generated from schema.cue"
	r.knows("Lunch is at noon")
	r.first("coder", "lunch")
	do(r, "coder", Recall, RecallRequest{Query: "where is the billing worker's retry limit set?"})
	out := do(r, "coder", Outcome, OutcomeRequest{Result: "fail", Task: "find where the retry limit of the billing worker is set", Lesson: lesson})
	if got := r.first("coder", "which file sets the retry limit for the billing worker?"); got != lesson || out.Credited != 2 {
		t.Errorf("%q came first, after %+v", got, out)
	}
	if again := do(r, "idle", Outcome, OutcomeRequest{Result: "pass"}); again.Credited != 0 {
		t.Errorf("an agent that recalled nothing cast %d votes", again.Credited)
	}
}

func TestFeedbackRefusesWhatTheCallerCannotSee(t *testing.T) {
	team := newTeam(t, "alice", "bob")
	alice, bob := team[0], team[1]
	waiting := alice.share("waits for review", "")
	bob.pull(alice)
	private := bob.claims("first", "a private claim")
	recalled := do(bob, "first", Recall, RecallRequest{Query: "private claim"}).RecallID
	refused(bob, "second", "no item", Feedback, FeedbackRequest{Verdict: "wrong", ID: private})
	refused(bob, "second", "no recall of yours", Feedback, FeedbackRequest{Verdict: "wrong", RecallID: recalled})
	refused(bob, "second", "not in recall", Feedback, FeedbackRequest{Verdict: "helpful", ID: waiting})
	refused(bob, "first", "helpful, unhelpful or wrong", Feedback, FeedbackRequest{Verdict: "great", ID: private})
	if out := do(bob, ShellAgent, Feedback, FeedbackRequest{Verdict: "wrong", RecallID: recalled}); out.Credited != 1 || out.Doubted != "" {
		t.Errorf("a script's report on an agent's recall: %+v", out)
	}
	bob.restart()
	if out := do(bob, "first", Feedback, FeedbackRequest{Verdict: "helpful", RecallID: recalled}); out.Credited != 1 {
		t.Errorf("after a restart: %+v", out)
	}
}

func TestRecalledTextDoesNotComeBackAsNewMemory(t *testing.T) {
	r := newRig(t, "alice")
	r.knows(byScript)
	r.claims("coder", "The service deploys on Fridays")
	for range 50 {
		for _, it := range do(r, "coder", Recall, RecallRequest{Query: "deploy the service"}).Results {
			r.claims("coder", strings.ToLower(it.Text)+".")
		}
	}
	if n := r.replica.View().Docs(); n != 2 {
		t.Errorf("two items became %d", n)
	}
	if it := do(r, "coder", Remember, RememberRequest{Text: byScript, Why: "it checks the lock"}); it.Known {
		t.Error("a new reason was dropped")
	}
}
