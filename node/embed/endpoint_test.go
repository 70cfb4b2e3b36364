package embed

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func serve(t *testing.T, handler http.HandlerFunc) Spec {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Spec{Model: "small", Endpoint: server.URL + "/v1", Key: "s3cret"}
}

// lengths answers [length, 1] for each text, last first, and refuses texts over 1,000 bytes.
func lengths(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model string
		Input []string
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.Model != "small" ||
		r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer s3cret" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	var data []string
	for i, text := range slices.Backward(request.Input) {
		if len(text) > 1000 || text == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		data = append(data, fmt.Sprintf(`{"index":%d,"embedding":[%d,1]}`, i, len(text)))
	}
	_, _ = fmt.Fprintf(w, `{"data":[%s]}`, strings.Join(data, ","))
}

func TestEndpointVectorsAreUnitAndInOrder(t *testing.T) {
	m := open(t, serve(t, lengths))
	texts, want := []string{"", strings.Repeat("f", 5000)}, []int{1, shortSent}
	for n := 1; n < 70; n++ {
		texts, want = append(texts, strings.Repeat("x", n)), append(want, n)
	}
	vectors := items(t, m, texts...)
	for i, n := range want {
		if v := vectors[i]; int(v[0]/v[1]+0.5) != n || dot(v, v) < 0.999 || dot(v, v) > 1.001 {
			t.Errorf("text %d: %v, want the direction [%d 1]", i, v, n)
		}
	}
}

func TestAFailingEndpointIsNamedAndLeaksNothing(t *testing.T) {
	var followed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	answer := func(status int, body string) Spec {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", elsewhere.Endpoint)
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		})
	}
	down := httptest.NewServer(nil)
	down.Close()
	for words, spec := range map[string]Spec{
		"does not answer":     {Model: "small", Endpoint: down.URL, Key: "s3cret"},
		"404 Not Found":       answer(404, "s3cret"),
		"400 Bad Request":     answer(400, "s3cret"),
		"307":                 answer(307, ""),
		"not the JSON":        answer(200, "<html>s3cret"),
		" for each text":      answer(200, `{"data":[{"index":99,"embedding":[1]}],"results":[{"index":-1}]}`),
		"not an http":         {Endpoint: "localhost:11434"},
		"holds a password, a": {Endpoint: strings.Replace(down.URL, "//", "//me:s3cret@", 1)},
	} {
		_, embedErr := Open(t.Context(), spec)
		_, rerankErr := OpenReranker(t.Context(), spec)
		for _, err := range []error{embedErr, rerankErr} {
			wantError(t, err, ErrEndpoint, words)
			if strings.Contains(fmt.Sprint(err), "s3cret") {
				t.Errorf("a secret is in %v", err)
			}
		}
	}
	if followed.Load() {
		t.Error("a redirect was followed")
	}
}

func TestAnEndpointThatChangesItsModelIsRefused(t *testing.T) {
	var changed atomic.Bool
	m := open(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if changed.Load() {
			_, _ = w.Write([]byte(`{"data":[{"index":0,"embedding":[1,2,3]}]}`))
		} else {
			lengths(w, r)
		}
	}))
	changed.Store(true)
	_, err := m.Query(t.Context(), "mail")
	wantError(t, err, ErrWrong, "from 2 numbers to 3")
}

func TestEndpointScoresAreSharesInOrder(t *testing.T) {
	for sent, want := range map[[2]float32][]float32{{0.25, 1}: {0.25, 1}, {-200, 0}: {0, 0.5}} {
		r, err := OpenReranker(t.Context(), serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/rerank" {
				_, _ = fmt.Fprintf(w, `{"results":[{"index":1,"relevance_score":%v},{"index":0,"relevance_score":%v}]}`, sent[1], sent[0])
			}
		}))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := r.Score(t.Context(), "q", []string{"a", "b"}); !slices.Equal(got, want) {
			t.Errorf("%v became %v (%v), want %v", sent, got, err, want)
		}
	}
}
