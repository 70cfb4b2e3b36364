package node

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"kith/node/replica"
	"kith/ontology"
)

// rare repeats no four letters, so that compression leaves it as it is.
const rare = "qzxjvkwbfy7h"

// holders returns the files, of the store and of the home, that hold a text.
func (r *rig) holders(text string) (files []string) {
	r.t.Helper()
	check := func(path string, content []byte, err error) {
		if !os.IsNotExist(err) {
			if r.must(err); bytes.Contains(content, []byte(text)) {
				files = append(files, path)
			}
		}
	}
	names, err := r.disk.List(r.home.path(storeDir))
	r.must(err)
	for _, name := range names {
		var content []byte
		file, err := r.disk.Open(r.disk.PathJoin(r.home.path(storeDir), name))
		if err == nil {
			content, err = io.ReadAll(file)
			file.Close()
		}
		check(name, content, err)
	}
	r.must(filepath.WalkDir(string(r.home), func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			content, err := os.ReadFile(path)
			check(path, content, err)
		}
		return err
	}))
	return files
}

func (r *rig) stateOf(id string) ontology.State {
	r.t.Helper()
	return do(r, person, Why, id).Item.State
}

func TestErasureReachesAllThatWasMadeFromAText(t *testing.T) {
	r := newRig(t, "alice")
	const secret = "The customer lives at " + rare + " on the hill road"
	file := r.importText("notes.md", "# One\n\n"+secret+"\n\n# Two\n\nThe office has a red door\n")
	passage := do(r, person, Recall, RecallRequest{Query: rare}).Results[0]
	quote := do(r, "coder", Remember, RememberRequest{Text: "Parcels: customer lives at " + rare + " on the hill", Evidence: ids(passage.ID)}).ID
	r.promotes(PromoteRequest{}, quote)
	ownWords := do(r, "coder", Remember, RememberRequest{Text: "Deliveries need a van", Evidence: ids(passage.ID)}).ID
	r.claims("other", passage.Text)
	r.votes("coder", "who is at "+rare+"?", passage.ID, "helpful", 1)
	r.votes("coder", rare+" hill", ownWords, "unhelpful", 1)
	do(r, "coder", Feedback, FeedbackRequest{Verdict: "wrong", ID: quote, Reason: "they left " + rare})
	unjudged := do(r, "coder", Recall, RecallRequest{Query: "red door " + rare}).RecallID
	if len(r.holders(rare)) < 2 {
		t.Fatal("the search does not find the text in the store and the index before it is erased")
	}

	req := ForgetRequest{IDs: ids(passage.ID), Reason: "personal data", Erase: true}
	refused(r, "coder", "only a person", Forget, req)
	refused(r, person, "repeats the text", Forget, ForgetRequest{IDs: req.IDs, Reason: "drop " + passage.Text, Erase: true})
	if out := do(r, person, Forget, req); out.Total != 3 || out.Derived != 2 {
		t.Errorf("erased %+v", out)
	}
	do(r, "coder", Feedback, FeedbackRequest{Verdict: "helpful", ID: ownWords, RecallID: unjudged})
	do(r, person, Import, ImportRequest{Paths: ids(file)})
	if files := r.holders(rare); len(files) > 0 {
		t.Errorf("the text is still in %q", files)
	}
	if r.stateOf(ownWords) != ontology.Active || r.first(person, "red door") == "" || !do(r, person, Verify, struct{}{}).OK {
		t.Error("the erasure took more than it should, or broke the chain")
	}
	if log := do(r, person, Forgotten, ListRequest{}); log.Total != 3 || log.Items[0].Reason != "personal data" || !log.Items[0].Erased {
		t.Errorf("the log: %+v", log)
	}
	if log := do(r, "coder", Forgotten, ListRequest{}); slices.ContainsFunc(log.Items, func(t Tombstone) bool { return t.Reason != "" }) {
		t.Errorf("an agent read the person's reasons: %+v", log)
	}
}

func TestAnErasureThatACrashCutShortIsFinished(t *testing.T) {
	r := newRig(t, "alice")
	id := do(r, person, Remember, RememberRequest{Text: "the code is " + rare}).id
	r.must(r.replica.Update(func(tx *replica.Tx) error {
		return tx.Act(tx.Personal(), ontology.Forget, ontology.Act{Targets: targetsOf([]ontology.ID{id}), Erase: true, Via: ontology.ViaToken})
	}))
	crashed := r.disk.CrashClone(vfs.CrashCloneCfg{})
	r.must(r.Close())
	if r.open(r.home, crashed); len(r.holders(rare)) == 0 {
		t.Fatal("the crash left nothing to finish")
	}
	r.must(finishErasures(t.Context(), r.Node))
	if files := r.holders(rare); len(files) > 0 {
		t.Errorf("the text is still in %q", files)
	}
}

func TestErasureSparesTheCleanedCopyAndNamesWhatStays(t *testing.T) {
	r := newRig(t, "alice")
	draft := r.claims("coder", "Restart the queue with the admin panel, password "+rare)
	clean := "Restart the queue with the admin panel"
	kept := do(r, person, Promote, PromoteRequest{IDs: ids(draft), Edit: &Edit{Text: &clean}}).Items[0].ID
	longer := r.claims("other", "First: Restart the queue with the admin panel, password "+rare+". Then wait.")
	out := do(r, person, Forget, ForgetRequest{IDs: ids(draft), Reason: "a password", Erase: true})
	if out.Total != 1 || len(out.Remaining) != 1 || out.Remaining[0].ID != longer || r.stateOf(kept) != ontology.Active {
		t.Errorf("erased %+v", out)
	}
}

func TestForgettingBySourceAndByAge(t *testing.T) {
	r := newRig(t, "alice")
	file := r.importText("old.md", "walrus one\n")
	r.importText(file, "walrus two\n")
	r.importText(file+".new.md", "walrus elsewhere\n")
	const elsewhere = "old.md.new\nwalrus elsewhere"
	r.claims("coder", "walrus claim")
	r.knows("walrus knowledge")

	seen := do(r, person, Forget, ForgetRequest{Source: file, Preview: true})
	if r.recalls(person, "walrus", "old\nwalrus two", elsewhere, "walrus claim", "walrus knowledge"); seen.Total != 3 {
		t.Errorf("the file and both of its readings: %+v", seen)
	}
	do(r, person, Forget, ForgetRequest{Source: file, Reason: "over", Version: seen.Version})
	r.importText(file, "walrus two\n\n# More\n\nwalrus three\n")
	r.recalls(person, "walrus", elsewhere, "walrus claim", "walrus knowledge")

	r.wait(48 * time.Hour)
	old := ForgetRequest{Before: time.Now().Add(time.Hour), Reason: "old"}
	r.claims("coder", "walrus news")
	refused(r, person, "have changed", Forget, ForgetRequest{Before: old.Before, Reason: "old", Version: seen.Version})
	do(r, person, Forget, old)
	r.recalls(person, "walrus", "walrus news", "walrus knowledge")

	refused(r, person, "was imported from", Forget, ForgetRequest{Source: "/nowhere", Reason: "x"})
	refused(r, person, "in the future", Forget, ForgetRequest{Before: time.Now().AddDate(1, 0, 0), Reason: "x"})
	refused(r, person, "give one of", Forget, ForgetRequest{Reason: "x"})
}

func TestAForgottenItemDoesNotComeBackFromAPeer(t *testing.T) {
	team := newTeam(t, "alice", "bob")
	alice, bob := team[0], team[1]
	id := alice.share("the code is "+rare, "")
	bob.pull(alice)
	do(bob, person, Admit, DecideRequest{IDs: ids(id)})
	do(bob, person, Forget, ForgetRequest{IDs: ids(id), Reason: "not mine to keep", Erase: true})
	alice.promotes(PromoteRequest{Wisdom: true}, id)
	if bob.pull(alice); len(bob.holders(rare)) > 0 || len(do(bob, person, Inbox, InboxRequest{}).Items) > 0 {
		t.Error("it came back")
	}
	alice.recalls(person, "code", "the code is "+rare)
}

func TestErasureTakesAQueryOutOfTheLessonThatItTaught(t *testing.T) {
	r := newRig(t, "alice")
	secret := r.claims("coder", "The door code in Lisbon is "+rare)
	fails := func(query, lesson string) string {
		r.first("coder", query)
		return do(r, "coder", Outcome, OutcomeRequest{Result: "fail", Lesson: lesson}).Lesson.ID
	}
	approved := fails("Lisbon door code", "Bring a badge")
	r.promotes(PromoteRequest{}, approved)
	unrelated := fails("lunch", "The canteen shuts early")
	fails("is "+rare+" still good?", "Ask reception first")
	out := do(r, person, Forget, ForgetRequest{IDs: ids(secret), Reason: "private", Erase: true})
	if files := r.holders(rare); len(files) > 0 {
		t.Errorf("the text is still in %q", files)
	}
	if out.Relearned != 1 || len(out.Remaining) != 1 || out.Remaining[0].ID != approved || r.stateOf(unrelated) != ontology.Active {
		t.Errorf("erased %+v", out)
	}
	r.recalls("coder", "reception", "Ask reception first")
	r.recalls("other", "reception")
}

func TestErasureNamesTheCopyOfAShortText(t *testing.T) {
	r := newRig(t, "alice")
	first, second := r.claims("coder", "pin 4471"), r.claims("other", "pin 4471")
	if out := do(r, person, Forget, ForgetRequest{IDs: ids(first), Reason: "private", Erase: true}); len(out.Remaining) != 1 || out.Remaining[0].ID != second {
		t.Errorf("erased %+v", out)
	}
}
