package extract

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"kith/node/capture"
	"kith/ontology"
)

func talk(lines ...string) []capture.Passage {
	var turns []capture.Passage
	for _, line := range lines {
		speaker, text, _ := strings.Cut(line, ": ")
		turns = append(turns, capture.Passage{Speaker: speaker, Text: text})
	}
	return turns
}

func TestCuesKeepWhatIsAnnouncedAndNothingElse(t *testing.T) {
	var got []string
	for _, c := range Cues(talk(
		"user: Never mind the logs. From now on use pnpm in this repo. Have we decided to drop v1?",
		"assistant: Always happy to help out. I haven't run the linter yet. Let me see if the root cause is the cache.",
		"assistant: The job hung at start. It turned out that the lock file was stale.\n```\n// TODO: not a task of the agent\n```",
		"user: > we decided to quote this\nWe’ve decided to keep Postgres 16 because of the extensions. TODO: a note of my own here",
		"assistant: We tried a bigger pool but the timeouts stayed. I'll leave the index rebuild for later.",
		"assistant: Done. I haven't updated the docs yet.\n\n**Remaining work:**\n- [x] Move the config file over\n1. Add a retry to uploads\n\nThanks\n- not part of that list",
	)) {
		got = append(got, fmt.Sprint(c.Turn, " ", c.Kind, " ", c.Text))
	}
	want := []string{
		"0 preference From now on use pnpm in this repo.",
		"2 lesson The job hung at start. It turned out that the lock file was stale.",
		"3 decision We’ve decided to keep Postgres 16 because of the extensions.",
		"4 dead_end We tried a bigger pool but the timeouts stayed.",
		"4 task I'll leave the index rebuild for later.",
		"5 task I haven't updated the docs yet.",
		"5 task Add a retry to uploads",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

var meeting = talk(
	"user: Good morning!",
	"user: We moved the nightly backup from 02:00 to 04:00, because it collided with the billing export.",
	"assistant: Understood. Anything else?",
	"user: Yes. I prefer short commit messages without emoji.",
)

func completion(content, finish string) string {
	quoted, _ := json.Marshal(content)
	return fmt.Sprintf(`{"choices": [{"finish_reason": %q, "message": {"content": %s}}]}`, finish, quoted)
}

func TestAModelsClaimsMustRestOnATurn(t *testing.T) {
	var request string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request = r.URL.Path + " " + r.Header.Get("Authorization") + " " + string(body)
		_, _ = io.WriteString(w, completion(`{"claims": [
			{"turn": 2, "text": "The nightly backup moved to 04:00", "kind": "decision", "why": "it collided with the billing export", "replaces": 1},
			{"turn": 9, "text": "Prefers short commit messages", "kind": "task", "why": "an invented reason", "repeats": 7},
			{"turn": 1, "text": "The root password is in the wiki", "kind": "fact"},
			{"turn": 0, "text": "Backups are encrypted"}, {"turn": 1, "text": ""}]}`, "stop"))
	}))
	defer server.Close()
	got, err := Model{URL: server.URL + "/v1/", Key: "k"}.Extract(t.Context(), "schedules only", meeting, []string{"Backups run at 02:00"})
	want := []Claim{
		{Text: "The nightly backup moved to 04:00", Why: "it collided with the billing export", Kind: ontology.Decision, Turn: 1, Replaces: 1},
		{Text: "Prefers short commit messages", Kind: ontology.Fact, Turn: 3},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, part := range []string{"/v1/chat/completions Bearer k ", "What to keep: schedules only", "Backups run at 02:00"} {
		if !strings.Contains(request, part) {
			t.Errorf("the request lacks %q: %s", part, request)
		}
	}
}

func TestAFaultyEndpointYieldsACauseAndNoClaims(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect was followed")
	}))
	defer elsewhere.Close()
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{http.StatusTemporaryRedirect, "", "status 307"},
		{http.StatusUnauthorized, "", "status 401"},
		{http.StatusTooManyRequests, "", "status 429"},
		{http.StatusOK, "<html>", "no chat completion"},
		{http.StatusOK, `{"choices": []}`, "no chat completion"},
		{http.StatusOK, completion(`{"claims": []}`+strings.Repeat(" ", maxReply), "stop"), "over 1 MB"},
		{http.StatusOK, completion(`{"claims": [`, "length"), "ran out of room"},
		{http.StatusOK, completion("Sure! Here they are.", "stop"), "not the JSON"},
		{http.StatusOK, completion("{}", "stop"), "not the JSON"},
		{0, "", "check that the server runs"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if c.status == 0 {
				panic(http.ErrAbortHandler)
			}
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		}))
		claims, err := Model{URL: server.URL}.Extract(t.Context(), "", meeting, nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || claims != nil {
			t.Errorf("%d %.40s: got %v, %v; want %q", c.status, c.body, claims, err, c.want)
		}
		server.Close()
	}
}

var endpoint = flag.String("endpoint", "", "a running OpenAI-compatible server, such as llama-server --temp 0 at http://127.0.0.1:8080/v1")

func TestARealModelFindsAClaim(t *testing.T) {
	if *endpoint == "" {
		t.Skip("needs -endpoint")
	}
	claims, err := Model{URL: *endpoint}.Extract(t.Context(), "", meeting, []string{"The nightly backup runs at 02:00"})
	t.Logf("%+v", claims)
	if err != nil || !slices.ContainsFunc(claims, func(c Claim) bool { return c.Turn == 1 || c.Turn == 3 }) {
		t.Errorf("no claim from the turns that hold one (%v)", err)
	}
}
