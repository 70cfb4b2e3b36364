package embed

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kith/node/embed/embedtest"
)

// A hub serves one tiny model as Hugging Face would.
type hub struct {
	card Card

	mu       sync.Mutex
	requests []string
	weights  func(w http.ResponseWriter, data []byte) // replaces the next answer for the weights
}

func newHub(t *testing.T) *hub {
	dir := embedtest.Model(t, 1)
	h := &hub{card: Card{Name: "tiny", repository: "kith/tiny", revision: "0123456789"}}
	for _, name := range []string{"config.json", "tokenizer.json", "model.safetensors"} {
		p, err := checksum(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		h.card.files = append(h.card.files, p)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		at, name := path.Split(r.URL.Path)
		h.requests = append(h.requests, strings.TrimSpace(name+" "+r.Header.Get("Range")))
		data, err := os.ReadFile(filepath.Join(dir, name))
		switch {
		case err != nil || at != "/kith/tiny/resolve/0123456789/":
			http.NotFound(w, r)
		case name == "model.safetensors" && h.weights != nil:
			h.weights(w, data)
			h.weights = nil
		default:
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL)
	useEmptyCache(t)
	return h
}

func useEmptyCache(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
}

func (h *hub) pull(t *testing.T) error { return h.card.Pull(t.Context(), func(int64) {}) }

func (h *hub) wantRequests(t *testing.T, want ...string) {
	t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Equal(h.requests, want) {
		t.Errorf("requests %q, want %q", h.requests, want)
	}
	h.requests = nil
}

func TestHomesThatShareACacheDownloadOnce(t *testing.T) {
	h := newHub(t)
	var homes sync.WaitGroup
	for range 6 {
		homes.Go(func() {
			if err := h.pull(t); err != nil {
				t.Error(err)
			}
		})
	}
	homes.Wait()
	h.wantRequests(t, "config.json", "tokenizer.json", "model.safetensors")

	dir, _ := h.card.Folder()
	rewrite(t, dir, "tokenizer.json", replace("mail", "mall"))
	if err := h.pull(t); err != nil {
		t.Fatal(err)
	}
	h.wantRequests(t, "tokenizer.json")
	checkVectors(t, Spec{Model: dir}, "tiny")
}

func TestAFailedDownloadLeavesNoModelAndTheNextOneMendsIt(t *testing.T) {
	for _, c := range []struct {
		words, retry string
		weights      func(http.ResponseWriter, []byte)
	}{
		{"broke off after 1000", "model.safetensors bytes=1000-", func(w http.ResponseWriter, data []byte) { _, _ = w.Write(data[:1000]) }},
		{"wrong checksum", "model.safetensors", func(w http.ResponseWriter, data []byte) { data[9000]++; _, _ = w.Write(data) }},
		{"403 Forbidden", "model.safetensors", func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusForbidden) }},
	} {
		h := newHub(t)
		h.weights = c.weights
		wantError(t, h.pull(t), ErrMissing, c.words)
		dir, _ := h.card.Folder()
		if _, err := os.Stat(filepath.Join(dir, "model.safetensors")); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: the weights took their name", c.words)
		}
		if err := h.pull(t); err != nil {
			t.Fatal(err)
		}
		h.wantRequests(t, "config.json", "tokenizer.json", "model.safetensors", c.retry)
		checkVectors(t, Spec{Model: dir}, "tiny")
	}
}

func TestANamedModelIsCheckedAgainstItsPins(t *testing.T) {
	useEmptyCache(t)
	spec := Spec{Model: DefaultModel}
	card, _ := spec.Card()
	dir, _ := card.Folder()
	_, err := Open(t.Context(), spec)
	wantError(t, err, ErrMissing, "kith model pull")
	for size, words := range map[int64]string{10: "cut short, at 10 of", card.files[0].size: "wrong checksum"} {
		rewrite(t, dir, "config.json", func([]byte) []byte { return make([]byte, size) })
		_, err = Open(t.Context(), spec)
		wantError(t, err, ErrDamaged, words)
	}
}
