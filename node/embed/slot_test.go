package embed

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"kith/node/embed/embedtest"
)

func newSlot(t *testing.T) (*Slot[Model], *atomic.Pointer[Model]) {
	var serving atomic.Pointer[Model]
	slot := NewSlot(Open, func(m *Model) error { serving.Store(m); return nil })
	t.Cleanup(slot.Close)
	return slot, &serving
}

func reach(t *testing.T, slot *Slot[Model], spec Spec, phase Phase) State {
	t.Helper()
	if err := slot.Set(spec); err != nil {
		t.Fatal(err)
	}
	return await(t, slot, phase)
}

func await(t *testing.T, slot *Slot[Model], phase Phase) State {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		if state := slot.State(); state.Phase == phase {
			return state
		}
		select {
		case <-deadline:
			t.Fatalf("%+v never became %s", slot.State(), phase)
		case <-time.After(time.Millisecond):
		}
	}
}

// The clock in a synctest bubble is not real, so these sleeps take no time.
func TestASlotRetriesAndItsModelUnloadsWhenIdle(t *testing.T) {
	whole, dir := embedtest.Model(t, 1), filepath.Join(t.TempDir(), "late")
	synctest.Test(t, func(t *testing.T) {
		slot, serving := newSlot(t)
		if state := reach(t, slot, Spec{Model: dir}, PhaseFailed); !strings.Contains(state.Problem, "missing") {
			t.Errorf("problem: %q", state.Problem)
		}
		if err := os.Rename(whole, dir); err != nil {
			t.Fatal(err)
		}
		await(t, slot, PhaseReady)

		l := serving.Load().backend.(*local)
		loadedAfter := func(d time.Duration) bool {
			items(t, serving.Load(), "mail")
			time.Sleep(d)
			l.mu.Lock()
			defer l.mu.Unlock()
			return l.encoder != nil
		}
		if !loadedAfter(idleLimit*2/3) || !loadedAfter(idleLimit*3/4) || loadedAfter(idleLimit*4/3) {
			t.Error("the model should stay while it is used, and go when it is not")
		}
	})
}

func TestTheLastModelServesOnUnlessItIsAnEndpoint(t *testing.T) {
	slot, serving := newSlot(t)
	broken := Spec{Model: t.TempDir()}
	for _, c := range []struct {
		first, then Spec
		phase       Phase
		serves      bool
	}{
		{Spec{Model: embedtest.Model(t, 1)}, broken, PhaseFailed, true},
		{Spec{Model: embedtest.Model(t, 1)}, Spec{Model: Off}, PhaseOff, false},
		{serve(t, lengths), broken, PhaseFailed, false},
	} {
		reach(t, slot, c.first, PhaseReady)
		reach(t, slot, c.then, c.phase)
		if serves := serving.Load() != nil; serves != c.serves {
			t.Errorf("from %s to %s: a model serves: %v", c.first, c.then, serves)
		}
	}
}

func TestNothingWaitsForADownload(t *testing.T) {
	useEmptyCache(t)
	asked := make(chan string, 1)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		<-r.Context().Done()
	}))
	defer silent.Close()
	t.Setenv("HF_ENDPOINT", silent.URL)

	slot, _ := newSlot(t)
	if err := slot.Check(t.Context(), Spec{Model: DefaultModel}); err != nil {
		t.Error(err)
	}
	wantError(t, slot.Check(t.Context(), Spec{Model: DefaultReranker}), ErrWrong, "is a reranker")
	reach(t, slot, Spec{Model: DefaultModel}, PhaseDownloading)
	if path := <-asked; !strings.HasPrefix(path, "/sentence-transformers/all-MiniLM-L6-v2/resolve/1110a243") {
		t.Errorf("asked for %s", path)
	}
	reach(t, slot, Spec{Model: Off}, PhaseOff)
}
