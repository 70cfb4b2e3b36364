package testnet

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kith/node"
)

func more[T any](a *Agent, tool string, args Args) T {
	a.T.Helper()
	return Call[T](a, "more", Args{"tool": tool, "arguments": args})
}

func TestALessonComesFirstAndASecondAgentResumesFromTheBrief(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	n.Share("personal", "The retry limit of the billing worker is a constant in worker.go")
	n.Share("personal", "The billing worker drains a retry queue")
	first := n.Agent("first")
	if listed, err := first.Try("more", nil, nil); err != nil || !strings.Contains(listed, "outcome: ") {
		t.Fatalf("more lists %q (%v)", listed, err)
	}

	const lesson = "Grep finds nothing, as settings are generated: read schema.cue"
	recalled := Call[node.Recalled](first, "recall", Args{"query": "where is the billing worker's retry limit?"})
	more[node.Credited](first, "outcome", Args{
		"result": "fail", "task": "find the retry limit of the billing worker", "lesson": lesson, "recall_ids": []string{recalled.RecallID},
	})
	if got := first.Recall("change the billing worker retry limit"); len(got) < 3 || got[0].Text != lesson {
		t.Errorf("a similar task recalls %q", textsOf(got))
	}

	more[node.Item](first, "task_add", Args{"text": "Update the runbook", "thread": "retries", "priority": "low"})
	more[node.Item](first, "task_add", Args{"text": "Run make generate", "thread": "retries", "priority": "high"})
	more[node.Item](first, "handover", Args{"text": "Set the limit to 5 in schema.cue; nothing is generated yet", "thread": "retries"})
	first.Close()
	n.Kill()

	second := n.Agent("second")
	var brief node.Briefing
	told, err := second.Try("brief", nil, &brief)
	if err != nil || !strings.Contains(told, "limit to 5 in schema.cue") || brief.Tasks[0].Text != "Run make generate" || strings.Contains(told, lesson) {
		t.Fatalf("the brief says %q (%v)", told, err)
	}
	more[node.Items](second, "task_done", Args{"id": brief.Tasks[0].ID})
	if left := JSON[node.Listed](n, "task", "list").Items; len(left) != 1 || left[0].Text != "Update the runbook" {
		t.Errorf("the open tasks are %q", textsOf(left))
	}
	if _, err := second.Try("more", Args{"tool": "forget"}, nil); err == nil {
		t.Error("more offers an act that needs a person")
	}
}

// filesHolding searches every file of a home.
func (n *Node) filesHolding(text string) (files []string) {
	n.T.Helper()
	err := filepath.WalkDir(n.Home, func(path string, d fs.DirEntry, err error) error {
		var content []byte
		if err == nil && d.Type().IsRegular() {
			content, err = os.ReadFile(path)
		}
		if bytes.Contains(content, []byte(text)) {
			files = append(files, path)
		}
		if os.IsNotExist(err) {
			return nil // the store has just replaced it
		}
		return err
	})
	if err != nil {
		n.T.Fatal(err)
	}
	return files
}

func TestFeedbackAndErasureReachEachOfAPersonsDevices(t *testing.T) {
	t.Parallel()
	const rare = "qzxjvkwbfy7h" // compression leaves it as it is
	laptop := New(t, "Alice")
	phone := laptop.linked()
	id := laptop.Share("personal", "The customer lives at "+rare)
	phone.awaitState(id, "active")
	phone.Recall("who lives at " + rare)
	phone.Must("feedback", "helpful", id)
	Until(t, "the vote arrives", func() bool { return JSON[node.Statistics](laptop, "stats").Feedback.Helpful == 1 })
	if len(laptop.filesHolding(rare)) < 2 || len(phone.filesHolding(rare)) < 2 {
		t.Fatal("the search does not find the text in the store and the index before it is erased")
	}

	phone.Kill()
	laptop.Shell().Refuses(1, "only a person", "forget", id, "--reason", "personal data", "--erase")
	laptop.Must("forget", id, "--reason", "personal data", "--erase")
	if files := laptop.filesHolding(rare); len(files) > 0 {
		t.Errorf("once the command has returned, the text is still in %q", files)
	}
	phone.awaitState(id, "forgotten")
	Until(t, "the phone has erased it", func() bool { return len(phone.filesHolding(rare)) == 0 })
	for _, n := range []*Node{laptop, phone} {
		n.Must("verify")
		if log := n.Must("forgotten"); !strings.Contains(log, "personal data") {
			t.Errorf("the log says %q", log)
		}
	}
}

func TestAPersonSettlesDoubtsAndForgetsAtATerminal(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	kept, dropped := n.Share("personal", "Deploys need a ticket"), n.Share("personal", "Staging is down")
	for _, id := range []string{kept, dropped} {
		Call[node.Credited](n.Agent("coder"), "feedback", Args{"verdict": "wrong", "id": id, "reason": "not any more"})
	}
	if waiting := n.Status().Waiting; waiting != 2 {
		t.Errorf("%d items wait", waiting)
	}
	term := n.Terminal("inbox")
	term.Answer("not any more", "")
	term.Answer("quit", "k")
	term.Answer("quit", "x")
	term.Answer("go back: ", "it is up again\n")
	if term.Wait() != 0 || n.stateOf(kept) != "active" || n.stateOf(dropped) != "retracted" || len(n.Inbox()) > 0 {
		t.Errorf("they are %s and %s", n.stateOf(kept), n.stateOf(dropped))
	}
	for _, c := range [][2]string{{"n\n", "active"}, {"y\n", "forgotten"}} {
		term = n.Terminal("forget", kept, "--reason", "done with it")
		term.Answer("[y/N] ", c[0])
		if term.Wait(); n.stateOf(kept) != c[1] {
			t.Errorf("after %q it is %s", c[0], n.stateOf(kept))
		}
	}
}
