package testnet

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"kith/node"
)

const (
	fact     = "Signup emails fail: SES is still in sandbox mode"
	question = "why are signup emails failing?"
)

func TestAFactTravelsFromOneAgentToAnothersAndBack(t *testing.T) {
	alice, bob := New(t, "Alice"), New(t, "Bob")
	alice.Must("pack", "create", "team")
	coder := alice.Agent("coder", "--pack", "team")
	id := Call[node.Item](coder, "remember", Args{"text": fact, "why": "SES only delivers to verified addresses"}).ID
	if own, others := coder.Recall(question), alice.Agent("other").Recall(question); len(own) != 1 || len(others) != 0 {
		t.Fatalf("its agent recalls %v, and another %v", own, others)
	}
	for tool, args := range map[string]Args{"promote": {"id": id}, "remember": {"text": "x", "tier": "knowledge"}} {
		if _, err := coder.Try(tool, args, nil); err == nil {
			t.Errorf("%s %v went through", tool, args)
		}
	}
	alice.Shell().Refuses(1, "only a person", "promote", id)

	alice.Invite("team", bob)
	alice.Must("promote", id)
	Agree("team", alice, bob)
	if inbox := bob.Inbox(); len(inbox) != 1 || inbox[0].Text != fact || inbox[0].ID != id || inbox[0].State != "quarantined" {
		t.Fatalf("Bob's inbox: %+v", inbox)
	}
	helper := bob.Agent("helper")
	told, _ := helper.Try("recall", Args{"query": question}, nil)
	if !strings.Contains(told, "1 from teammates") {
		t.Errorf("the agent is not told that an item waits: %s", told)
	}
	story, _ := helper.Try("why", Args{"id": id}, nil)
	seen := told + story
	for _, args := range [][]string{{"inbox"}, {"why", id}, {"recall", question}, {"status"}, {"admit", id}} {
		r := bob.Shell().Run(append(args, "--json")...)
		seen += r.Stdout + r.Stderr
	}
	if strings.Contains(seen, "SES") || strings.Contains(seen, "Alice") {
		t.Fatalf("Bob's agents saw: %s", seen)
	}

	bob.Must("admit", id)
	alice.Must("down")
	if got := helper.Recall(question); len(got) != 1 || got[0].Text != fact || got[0].Author != "Alice" || got[0].Tier != "knowledge" {
		t.Fatalf("Bob's agent recalls %+v", got)
	}
	var steps []string
	for _, e := range Call[node.Provenance](helper, "why", Args{"id": id}).Events {
		steps = append(steps, string(e.Action)+" "+e.By)
	}
	if want := []string{"claim Alice", "promote Alice", "admit Bob"}; !slices.Equal(steps, want) {
		t.Errorf("why says %q", steps)
	}

	alice.Must("retract", id, "--reason", "we left the sandbox")
	Until(t, "the retraction reaches Bob", func() bool { return len(helper.Recall(question)) == 0 })
	bob.Must("verify")
}

func TestAWholeConversationMakesTheTrip(t *testing.T) {
	turns, questions := Outside(t, "locomo/26.turns.jsonl"), Outside(t, "locomo/26.questions.jsonl")
	alice, bob := New(t, "Alice"), New(t, "Bob")
	alice.Must("pack", "create", "team")
	added := JSON[node.Imported](alice, "import", turns, "--pack", "team", "--tier", "claim").Added
	alice.Must("promote", "--all", "--pack", "team")
	alice.Invite("team", bob)
	admitted := JSON[node.Decided](bob, "admit", "--all")
	if len(admitted.Items)+admitted.Left != added || admitted.Left > added/50 {
		t.Fatalf("of %d turns, Bob admitted %d and left %d", added, len(admitted.Items), admitted.Left)
	}
	file, err := os.Open(questions)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	agent, asked, answered := bob.Agent("helper"), 0, 0
	for dec := json.NewDecoder(file); dec.More(); asked++ {
		var q struct {
			Question string
			Evidence []string
		}
		if err := dec.Decode(&q); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(agent.Recall(q.Question), func(it node.Item) bool { return slices.Contains(q.Evidence, it.Ref) }) {
			answered++
		}
	}
	if t.Logf("%d turns; evidence came back for %d of %d questions", added, answered, asked); answered < asked/2 {
		t.Fail()
	}
}

func TestTheDemoPlaysAndLeavesNothingBehind(t *testing.T) {
	n := Empty(t)
	n.Env = []string{"TMPDIR=" + n.Dir, "KITH_NETWORK=", "KITH_MODEL="}
	if out := n.Must("demo"); !strings.Contains(out, "admitted it") {
		t.Error(out)
	}
	if left, _ := os.ReadDir(n.Dir); len(left) > 0 {
		t.Error("left behind:", left)
	}
}
