package node

import (
	"bytes"
	"testing"

	"kith/node/feed"
	"kith/node/replica"
	"kith/ontology"
)

func TestErasingAPassageErasesTheOriginalAndNoEditBringsItBack(t *testing.T) {
	r := newRig(t, "Ann")
	const secret, rest = "# One\nThe walrus affair\n", "# Two\nThe heron plan\n"
	path := r.importText("a.md", secret+rest)
	f, err := r.session().item(do(r, person, Recall, RecallRequest{Query: "walrus"}).Results[0].ID)
	r.must(err)
	r.must(r.replica.Update(func(tx *replica.Tx) error {
		return tx.Act(tx.Personal(), ontology.Forget, ontology.Act{Targets: []ontology.Target{{Item: f.ID}}, Erase: true, Via: ontology.ViaTerminal})
	}))
	for _, text := range []string{"", "A new first line\n" + rest + secret} {
		if text != "" {
			r.importText(path, text)
		}
		r.recalls(person, "walrus heron", "a > Two\nThe heron plan")
		r.must(r.store.Scan("/", func(key, value []byte) error {
			if bytes.Contains(value, []byte("walrus affair")) {
				t.Errorf("the text is still under %s", key)
			}
			return nil
		}))
	}
}

func TestTwoImportsOfOneFileAtOnceWithdrawNothingThatItHolds(t *testing.T) {
	r := newRig(t, "Ann")
	part := func(run string, n int, text string) TakeRequest {
		p := feed.Part{Source: feed.Source{Path: "/a.txt"}, Run: run, N: n, Last: n == 1, New: make([]feed.Passage, 1)}
		p.New[0].Text = text
		return TakeRequest{Parts: []feed.Part{p}}
	}
	do(r, person, Take, part("x", 0, "walrus"))
	do(r, person, Take, part("y", 0, "walrus"))
	if late := do(r, person, Take, part("x", 1, "heron")); len(late.Failed) != 1 {
		t.Errorf("the overtaken import went on: %+v", late)
	}
	do(r, person, Take, part("y", 1, "heron"))
	r.recalls(person, "walrus heron", "walrus", "heron")
}
