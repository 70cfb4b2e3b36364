package node

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"kith/node/feed"
)

func TestErasingAPassageErasesTheOriginalAndNoEditBringsItBack(t *testing.T) {
	r := newRig(t, "Ann")
	const secret, rest = "# One\nThe walrus affair\n", "# Two\nThe heron plan\n"
	path := r.importText("a.md", secret+rest)
	id := do(r, person, Recall, RecallRequest{Query: "walrus"}).Results[0].ID
	do(r, person, Forget, ForgetRequest{IDs: []string{id}, Reason: "private", Erase: true})
	for _, text := range []string{"", "A new first line\n" + rest + secret} {
		if text != "" {
			r.importText(path, text)
		}
		r.recalls(person, "walrus heron", "a > Two\nThe heron plan")
		r.holdsNowhere("walrus affair")
	}
}

func (r *rig) holdsNowhere(text string) {
	r.t.Helper()
	r.must(r.store.Scan("/", func(key, value []byte) error {
		if bytes.Contains(value, []byte(text)) {
			r.t.Errorf("%q is still under %s", text, key)
		}
		return nil
	}))
}

func TestErasingAnExtractedClaimErasesItsCapturedTurn(t *testing.T) {
	r := newRig(t, "Ann")
	path, err := feed.Resolve(t.TempDir())
	path = filepath.Join(path, "session.jsonl")
	r.must(errors.Join(err, os.WriteFile(path, []byte(backupTalk), 0o600)))
	do(r, "coder", Import, ImportRequest{Paths: []string{path}, Tier: "data"})
	claim := do(r, "coder", Extract, ExtractRequest{Path: path}).Items[0]
	do(r, person, Forget, ForgetRequest{IDs: []string{claim.ID}, Reason: "private", Erase: true})
	r.holdsNowhere("nightly backup")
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
