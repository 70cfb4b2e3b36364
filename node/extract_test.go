package node

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kith/node/feed"
)

// importText writes a file and imports it, and returns its path.
func (r *rig) importText(path, text string) string {
	r.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.t.TempDir(), path)
	}
	r.must(os.WriteFile(path, []byte(text), 0o600))
	do(r, person, Import, ImportRequest{Paths: []string{path}})
	path, err := feed.Resolve(path)
	r.must(err)
	return path
}

const backupTalk = `{"thread": "t", "speaker": "user", "text": "We decided to run the nightly backup at 04:00. Thanks."}
{"thread": "t", "speaker": "assistant", "text": "Noted. I'll leave the alert rules for later."}
`

func TestCuesMakeClaimsThatCiteTheirPassageOnce(t *testing.T) {
	r := newRig(t, "Ann")
	path := r.importText("talk.jsonl", backupTalk)
	made := do(r, person, Extract, ExtractRequest{Path: path}).Items
	if len(made) != 1 || made[0].Tier != "claim" || made[0].Kind != "decision" {
		t.Fatalf("made %+v", made)
	}
	if cited := do(r, person, Why, made[0].ID).Evidence[0].Item; cited.Source != path || cited.Place != "line 1" {
		t.Errorf("it cites %+v", cited)
	}
	do(r, person, Reject, DecideRequest{IDs: []string{made[0].ID}})
	for _, path := range []string{path, r.importText("again.jsonl", strings.ReplaceAll(backupTalk, `"t"`, `"u"`))} {
		if again := do(r, person, Extract, ExtractRequest{Path: path}).Items; len(again) > 0 {
			t.Errorf("made again: %+v", again)
		}
	}
}

func TestAModelIsAskedOnlyOnceAPersonSetItAndOnlyProposes(t *testing.T) {
	var requests []string
	status := http.StatusInternalServerError
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests = append(requests, string(body))
		answer, _ := json.Marshal(`{"claims": [{"turn": 1, "text": "The nightly backup is to run at 04:00", "kind": "decision", "replaces": 1}]}`)
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %s}}]}`, answer)
	}))
	defer server.Close()
	team := newTeam(t, "Ann", "Ben")
	r := team[0]
	team[1].share("The nightly backup is quarantined", "")
	r.pull(team[1])
	old := do(r, person, Remember, RememberRequest{Text: "The nightly backup runs at 02:00"}).ID
	do(r, person, Promote, PromoteRequest{IDs: []string{old}})
	r.share("The nightly backup of another pack", "")
	path := r.importText("talk.jsonl", backupTalk)

	instructions := "schedules only"
	set := ExtractionRequest{Endpoint: &ExtractionEndpoint{Endpoint: server.URL, Key: "k"}, Instructions: &instructions}
	refused(r, "coder", "only a person", SetExtraction, set)
	refused(r, person, "should look like", SetExtraction, ExtractionRequest{Endpoint: &ExtractionEndpoint{Endpoint: "localhost:1"}})
	if shown := do(r, person, SetExtraction, set); shown.Key != "" {
		t.Error("the key was sent back")
	}
	refused(r, person, "status 500", Extract, ExtractRequest{Path: path})
	status = http.StatusOK
	made := do(r, person, Extract, ExtractRequest{Path: path}).Items
	do(r, person, Extract, ExtractRequest{Path: path})
	if len(made) != 1 || len(requests) != 2 {
		t.Fatalf("%d requests made %+v", len(requests), made)
	}
	if sent := requests[1]; !strings.Contains(sent, instructions) || !strings.Contains(sent, "02:00") ||
		strings.Contains(sent, "quarantined") || strings.Contains(sent, "another pack") {
		t.Errorf("sent %s", sent)
	}
	if inbox := do(r, person, Inbox, InboxRequest{}).Items; !slices.ContainsFunc(inbox, func(it Item) bool {
		return it.ID == old && it.State == "active" && len(it.Doubts) == 1 && it.Doubts[0].Other.ID == made[0].ID
	}) {
		t.Errorf("the inbox does not ask about the older item: %+v", inbox)
	}
}
