package testnet

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"kith/node"
	"kith/node/embed"
	"kith/node/embed/embedtest"
)

const (
	signupNote     = "Signup emails fail: SES is still in sandbox mode"
	signupQuestion = "outgoing mail is being rejected"
)

// restartWith starts the node's daemon anew, with KITH_MODEL set.
func restartWith(n *Node, model string) {
	n.Must("down")
	n.Env = append(n.Env, "KITH_MODEL="+model)
}

func findsSignup(n *Node, query string) bool {
	return slices.ContainsFunc(n.Recall(query), func(it node.Item) bool { return it.Text == signupNote })
}

func untilEmbedded(n *Node) {
	n.T.Helper()
	Until(n.T, "the model is loaded", func() bool { return n.Status().Semantic })
	for left := n.Status().Indexing; left > 0; left = n.Status().Indexing {
		Until(n.T, "more items have their vectors", func() bool { return n.Status().Indexing <= max(0, left-500) })
	}
}

// mailEndpoint serves vectors in which the texts about mail agree, and the rest differ.
func mailEndpoint(t *testing.T) (*httptest.Server, *atomic.Int64) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		var request struct{ Input []string }
		if json.NewDecoder(r.Body).Decode(&request) != nil || r.Header.Get("Authorization") != "Bearer s3cret" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		var data []any
		for i, text := range request.Input {
			vector := make([]float32, 512)
			if strings.Contains(text, "mail") {
				vector[0] = 1
			} else {
				vector[1+(len(text)*31+int(text[0]))%511] = 1
			}
			data = append(data, map[string]any{"index": i, "embedding": vector})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(server.Close)
	return server, &calls
}

func TestOnlyAPersonSendsTextToAnEndpoint(t *testing.T) {
	t.Parallel()
	endpoint, calls := mailEndpoint(t)
	n := New(t, "Alice")
	n.Remember(signupNote)
	use := []string{"model", "use", "small", "--endpoint", endpoint.URL}

	n.Shell().Refuses(1, "only a person", use...)
	n.Shell().Refuses(1, "only a person", "model", "rerank", "small", "--endpoint", endpoint.URL)
	restartWith(n, endpoint.URL)
	Until(t, "the address is refused", func() bool { return n.Status().Model.Phase == embed.PhaseFailed })
	if calls.Load() != 0 {
		t.Fatal("an agent reached the endpoint")
	}

	restartWith(n, "off")
	n.Refuses(1, "401", use...)
	if st := n.Status().Model; st.Phase != embed.PhaseOff {
		t.Errorf("a refused choice changed the model to %+v", st)
	}
	n.Env = append(n.Env, "KITH_MODEL_KEY=s3cret")
	n.Must(use...)
	untilEmbedded(n)
	n.Env = nil
	restartWith(n, "")
	if !findsSignup(n, signupQuestion) {
		t.Error("after a restart, the first recall does not search by meaning")
	}

	endpoint.Close()
	if !findsSignup(n, "signup emails") {
		t.Error("with the endpoint down, words find nothing")
	}
	shown := n.Must("status") + n.Must("model", "--json")
	if !strings.Contains(shown, "does not answer") || strings.Contains(shown, "s3cret") {
		t.Errorf("want the cause and no key in:\n%s", shown)
	}
}

func TestABrokenModelIsNamedAndWordsStillWork(t *testing.T) {
	t.Parallel()
	hub := httptest.NewServer(http.NotFoundHandler())
	defer hub.Close()
	truncated := embedtest.Model(t, 1)
	if err := os.Truncate(filepath.Join(truncated, "model.safetensors"), 9000); err != nil {
		t.Fatal(err)
	}
	n := New(t, "Alice")
	n.Env = []string{"HF_ENDPOINT=" + hub.URL}
	n.Remember(signupNote)
	for model, cause := range map[string]string{
		"":                       "downloading " + embed.DefaultModel,
		"no-such-model":          "neither a folder nor a model's name",
		truncated:                "cut short",
		embedtest.Reranker(t, 1): "is a reranker",
	} {
		restartWith(n, model)
		n.Refuses(1, cause, "model", "pull")
		Until(t, "status says "+cause, func() bool { return strings.Contains(n.Must("status"), cause) })
		if n.Status().Semantic || !findsSignup(n, "signup emails") {
			t.Errorf("%s: want recall by words alone", cause)
		}
	}
}

func TestModelsChangeWhileTheDaemonRuns(t *testing.T) {
	t.Parallel()
	n := New(t, "Alice")
	n.Remember(signupNote)
	if err := os.CopyFS(filepath.Join(n.Dir, "mine"), os.DirFS(embedtest.Model(t, 1))); err != nil {
		t.Fatal(err)
	}
	n.Refuses(1, "neither a folder", "model", "use", "yours")
	n.Refuses(1, "is an embedding model", "model", "rerank", "mine")
	n.Must("model", "use", "mine")
	n.Must("model", "rerank", embedtest.Reranker(t, 1))
	untilEmbedded(n)

	n.Must("model", "use", embedtest.Model(t, 2))
	if !n.Status().Semantic {
		t.Error("meaning paused during the change")
	}
	n.Must("model", "use", "off")
	restartWith(n, "")
	n.Must("model", "pull")
	if st := n.Status(); st.Semantic || st.Model.Phase != embed.PhaseOff || st.Reranker.Phase != embed.PhaseReady {
		t.Errorf("the choices were not kept: %+v", st)
	}
}
