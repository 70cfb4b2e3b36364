package recall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func each(ctx context.Context, model Embedder, texts []string) (vectors [][]float32, err error) {
	for _, text := range texts {
		vector, err := model.Query(ctx, text)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, vector)
	}
	return vectors, nil
}

// catchUp sets a model and waits for it to catch up.
func catchUp(t testing.TB, x *Index, model Embedder) {
	t.Helper()
	if err := x.SetEmbedder(model); err != nil {
		t.Fatal(err)
	}
	for p := x.Progress(); p.Pending > 0; p = x.Progress() {
		if p.Err != nil {
			t.Fatal(p.Err)
		}
		time.Sleep(time.Millisecond)
	}
}

// A thesaurus is a model that knows a few synonyms: a text's vector is the sum
// of a random vector for each word.
type thesaurus struct {
	id     string
	before func(ctx context.Context, text string) error // may be nil

	mu    sync.Mutex
	items []string // in the order embedded
}

var synonyms = strings.NewReplacer("automobile", "car", "physician", "doctor", "E4522", "E4521")

func (m *thesaurus) ID() string         { return m.id }
func (m *thesaurus) Unrelated() float32 { return 0.2 }

func (m *thesaurus) Query(ctx context.Context, text string) ([]float32, error) {
	if m.before != nil {
		if err := m.before(ctx, text); err != nil {
			return nil, err
		}
	}
	sum := make([]float32, 384)
	for word := range strings.FieldsSeq(synonyms.Replace(text)) {
		vector, _ := noise{}.Query(ctx, m.id+word)
		for i, v := range vector {
			sum[i] += v
		}
	}
	return sum, nil
}

func (m *thesaurus) Items(ctx context.Context, texts []string) ([][]float32, error) {
	m.mu.Lock()
	m.items = append(m.items, texts...)
	m.mu.Unlock()
	return each(ctx, m, texts)
}

// openWithTexts opens an index of texts, adding those that it lacks.
func openWithTexts(t *testing.T, dir string, texts []string) *Index {
	t.Helper()
	x := open(t, dir)
	for _, text := range texts[min(x.Len(), len(texts)):] {
		x.Add(Doc{Text: text})
	}
	x.SetTexts(func(_ context.Context, docs []uint32) (found []Doc, _ error) {
		for _, doc := range docs {
			found = append(found, Doc{Text: texts[doc]})
		}
		return found, nil
	})
	return x
}

func withFiller(n int, texts ...string) []string {
	for i := range n {
		texts = append(texts, fmt.Sprint("filler ", i))
	}
	return texts
}

func vectorFiles(t *testing.T, dir string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, vectorPrefix+"*"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestMeaningFindsWhatSharesNoWord(t *testing.T) {
	x := openWithTexts(t, t.TempDir(), withFiller(3000, "red car", "good doctor"))
	expect(t, x, Query{Text: "automobile"})
	catchUp(t, x, &thesaurus{})
	expect(t, x, Query{Text: "automobile"}, 0)
	expect(t, x, Query{Text: "automobile", By: Words})
	expect(t, x, Query{Text: "automobile", Allow: func(doc uint32) bool { return doc != 0 }})
	expect(t, x, Query{Text: "volcano"})
}

func TestCodeIsNotFoundByItsLikeness(t *testing.T) {
	x := openWithTexts(t, t.TempDir(), withFiller(5, "E4521"))
	catchUp(t, x, &thesaurus{})
	expect(t, x, Query{Text: "E4522"})
}

func TestWhatAllDocsShareCountsForLittle(t *testing.T) {
	texts := []string{"old red car"}
	for i := range 300 {
		texts = append(texts, fmt.Sprint("doctor doctor ", i))
	}
	x := openWithTexts(t, t.TempDir(), texts)
	catchUp(t, x, &thesaurus{})
	expect(t, x, Query{Text: "physician automobile", Limit: 1}, 0)
}

func TestStrayWordDoesNotBuryAParaphrase(t *testing.T) {
	x := openWithTexts(t, t.TempDir(), withFiller(3, "car one two three four five", "shed one two three four five six"))
	catchUp(t, x, &thesaurus{})
	expect(t, x, Query{Text: "automobile garden shed", Limit: 1, AllRanks: true}, 0)
}

func TestEmbeddingGoesNewestFirstAndResumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, texts := t.TempDir(), withFiller(3*fillBatch-1, "red car")
		x := openWithTexts(t, dir, texts)
		older := texts[:2*fillBatch]
		stalls := &thesaurus{before: func(ctx context.Context, text string) error {
			if slices.Contains(older, text) {
				<-ctx.Done()
			}
			return ctx.Err()
		}}
		if err := x.SetEmbedder(stalls); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute) // on synctest's clock
		if p := x.Progress(); p.Pending != len(older) || !p.Semantic {
			t.Fatalf("with one batch done: %+v", p)
		}
		expect(t, x, Query{Text: "car"}, 0)
		_ = x.Close()

		x, model := openWithTexts(t, dir, texts), &thesaurus{}
		catchUp(t, x, model)
		if len(model.items) != len(older) {
			t.Errorf("embedded %d docs after the restart, want %d", len(model.items), len(older))
		}
		expect(t, x, Query{Text: "automobile"}, 0)
	})
}

func TestEmbeddingGivesWayToAnImportButNotForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := openWithTexts(t, t.TempDir(), nil)
		x.SetTexts(func(_ context.Context, docs []uint32) ([]Doc, error) { return make([]Doc, len(docs)), nil })
		catchUp(t, x, &thesaurus{})
		synctest.Wait()
		embeddedAfter := func(d time.Duration) int {
			for range d / (100 * time.Millisecond) {
				x.Add(slices.Repeat([]Doc{{Text: "note"}}, 2*fillBatch)...)
				time.Sleep(100 * time.Millisecond) // on synctest's clock
			}
			return x.Len() - x.Progress().Pending
		}
		if early, late := embeddedAfter(maxGiveWay/2), embeddedAfter(maxGiveWay); early != 0 || late == 0 {
			t.Errorf("embedded %d docs early in the import, and %d late", early, late)
		}
	})
}

func TestOldModelAnswersUntilTheNewHasCaughtUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		x := openWithTexts(t, dir, withFiller(100, "red car"))
		oldQueries, release := 0, make(chan struct{})
		catchUp(t, x, &thesaurus{id: "old", before: func(_ context.Context, text string) error {
			if text == "automobile" {
				if oldQueries++; oldQueries == 2 { // the change completes during this query
					close(release)
					synctest.Wait()
				}
			}
			return nil
		}})
		err := x.SetEmbedder(&thesaurus{id: "new", before: func(_ context.Context, text string) error {
			if text == "red car" {
				<-release
			}
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		for range 3 {
			expect(t, x, Query{Text: "automobile"}, 0)
		}
		if files := vectorFiles(t, dir); oldQueries != 2 || len(files) != 1 {
			t.Errorf("the old model answered %d queries, and these files remain: %v", oldQueries, files)
		}
	})
}

func TestFailingModelLeavesWordsWorkingAndNamesTheCause(t *testing.T) {
	for name, fail := range map[string]func(context.Context) error{
		"refuses": func(context.Context) error { return errors.New("connection refused") },
		"hangs":   func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				x, down := openWithTexts(t, t.TempDir(), withFiller(5, "red car")), false
				catchUp(t, x, &thesaurus{before: func(ctx context.Context, _ string) error {
					if down {
						return fail(ctx)
					}
					return nil
				}})
				down = true
				expect(t, x, Query{Text: "car"}, 0)
				if x.Progress().Err == nil {
					t.Error("no cause is named")
				}
				down = false
				time.Sleep(modelRest) // on synctest's clock
				expect(t, x, Query{Text: "automobile"}, 0)
				if err := x.Progress().Err; err != nil {
					t.Errorf("the model is back, yet: %v", err)
				}
			})
		})
	}
}

func TestTextThatTheModelRefusesHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		x := openWithTexts(t, t.TempDir(), append(withFiller(80, "red car"), "poison"))
		err := x.SetEmbedder(&thesaurus{before: func(_ context.Context, text string) error {
			if text == "poison" {
				return errors.New("too long")
			}
			return nil
		}})
		time.Sleep(time.Minute) // on synctest's clock
		if p := x.Progress(); err != nil || p.Pending != 1 || p.Err == nil {
			t.Errorf("%+v, %v", p, err)
		}
		expect(t, x, Query{Text: "automobile"}, 0)
	})
}

func TestEraseReachesVectors(t *testing.T) {
	erased := func(t *testing.T, dir string) {
		t.Helper()
		data, err := os.ReadFile(vectorFiles(t, dir)[0])
		if err != nil || slices.Max(data[:slotHeader+384]) != 0 {
			t.Errorf("the vector is still on disk (%v)", err)
		}
	}
	texts := withFiller(5, "red car")
	t.Run("of a model that is off", func(t *testing.T) {
		dir := t.TempDir()
		x := openWithTexts(t, dir, texts)
		catchUp(t, x, &thesaurus{})
		if err := errors.Join(x.SetEmbedder(nil), x.Erase(0)); err != nil {
			t.Fatal(err)
		}
		erased(t, dir)
	})
	t.Run("that are being made", func(t *testing.T) {
		dir := t.TempDir()
		x := openWithTexts(t, dir, texts)
		catchUp(t, x, &thesaurus{before: func(_ context.Context, text string) error {
			if text == "red car" {
				return x.Erase(0)
			}
			return nil
		}})
		erased(t, dir)
		expect(t, x, Query{Text: "automobile"})
	})
}

func TestDamagedOrOrphanedVectorsAreMadeAgain(t *testing.T) {
	dir, texts := t.TempDir(), withFiller(5, "red car")
	x := openWithTexts(t, dir, texts)
	catchUp(t, x, &thesaurus{})
	_ = x.Close()
	path := vectorFiles(t, dir)[0]
	data, _ := os.ReadFile(path)
	data[100] ^= 1
	if err := os.WriteFile(path, data[:len(data)-1], 0o600); err != nil {
		t.Fatal(err)
	}
	x, model := openWithTexts(t, dir, texts), &thesaurus{}
	catchUp(t, x, model)
	if want := []string{"red car", "filler 4"}; !slices.Equal(model.items, want) {
		t.Errorf("embedded %q again, want %q", model.items, want)
	}
	_ = x.Close()

	if err := os.Remove(filepath.Join(dir, "words")); err != nil {
		t.Fatal(err)
	}
	x = openWithTexts(t, dir, withFiller(5, "good doctor"))
	catchUp(t, x, &thesaurus{})
	expect(t, x, Query{Text: "automobile"})
	expect(t, x, Query{Text: "physician"}, 0)
}

type rerankFunc func(texts []string) ([]float32, error)

func (f rerankFunc) Score(_ context.Context, _ string, texts []string) ([]float32, error) {
	return f(texts)
}

func TestRerankerReordersAndMayFail(t *testing.T) {
	x := openWithTexts(t, t.TempDir(), []string{"car keys", "car park"})
	expect(t, x, Query{Text: "car", Limit: 1}, 1)
	x.SetReranker(rerankFunc(func([]string) ([]float32, error) { return []float32{0.1, 0.9}, nil }))
	expect(t, x, Query{Text: "car", Limit: 1}, 0)
	x.SetReranker(rerankFunc(func([]string) ([]float32, error) { return nil, nil }))
	expect(t, x, Query{Text: "car"}, 1, 0)
	if x.Progress().Err == nil {
		t.Error("no cause is named")
	}
}
