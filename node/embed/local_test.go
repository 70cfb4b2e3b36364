package embed

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kith/node/embed/embedtest"
)

func TestEncoderAgreesWithTheReferenceOnATinyModel(t *testing.T) {
	checkVectors(t, Spec{Model: embedtest.Model(t, 1)}, "tiny")
	checkScores(t, Spec{Model: embedtest.Reranker(t, 1)}, "tiny reranker")
}

func TestAVectorDependsOnItsTextAlone(t *testing.T) {
	m := open(t, Spec{Model: embedtest.Model(t, 1)})
	var texts []string
	for i := range 40 {
		texts = append(texts, strings.Repeat("signup mail ", i%7)+strings.Repeat("x", i+1))
	}
	var callers sync.WaitGroup
	for i, together := range items(t, m, texts...) {
		callers.Go(func() {
			alone, err := m.Query(t.Context(), texts[i])
			if err != nil || !slices.Equal(alone, together) || math.Abs(dot(alone, alone)-1) > 1e-5 {
				t.Errorf("%q: alone %v (%v), in a batch %v", texts[i], alone, err, together)
			}
		})
	}
	callers.Wait()
}

func TestOddTexts(t *testing.T) {
	m := open(t, Spec{Model: embedtest.Model(t, 1)})
	for _, unread := range []string{"", " \n", "\xff\xfe", "ฐานข้อมูล", "数据库 a", strings.Repeat("x", 1<<20)} {
		if v := items(t, m, unread)[0]; len(v) != m.Dims() || dot(v, v) != 0 {
			t.Errorf("%.20q should have the zero vector", unread)
		}
	}
	for _, same := range [][2]string{
		{"a [SEP] b", "a [ sep ] b"},
		{"MÁIL\xff", "mail"},
		{strings.Repeat("mail ", 1<<20), strings.Repeat("mail ", 62)},
	} {
		if v := items(t, m, same[:]...); !slices.Equal(v[0], v[1]) || dot(v[0], v[0]) == 0 {
			t.Errorf("%.20q should read as %.20q", same[0], same[1])
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Query(ctx, "mail"); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

// rewrite changes a file of a model's folder, or creates it.
func rewrite(t *testing.T, dir, name string, change func([]byte) []byte) {
	t.Helper()
	path := filepath.Join(dir, name)
	data, _ := os.ReadFile(path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, change(data), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func replace(old, with string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(with), 1) }
}

func wantError(t *testing.T, err, cause error, words string) {
	t.Helper()
	if !errors.Is(err, cause) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v\nwant %q with %q", err, cause, words)
	}
}

func TestABadFolderIsRefusedWithItsCause(t *testing.T) {
	half := func(data []byte) []byte { return data[:len(data)/2] }
	notNumbers := func(data []byte) []byte { return append(data[:len(data)-8], bytes.Repeat([]byte{0xff}, 8)...) }
	for _, c := range []struct {
		file   string
		change func([]byte) []byte
		cause  error
		words  string
	}{
		{"model.safetensors", half, ErrWrong, "cut short"},
		{"model.safetensors", func([]byte) []byte { return []byte("version https://git-lfs") }, ErrWrong, "not a safetensors file"},
		{"model.safetensors", replace("F32", "F16"), ErrWrong, "only F32"},
		{"model.safetensors", notNumbers, ErrDamaged, "not finite"},
		{"tokenizer.json", half, ErrWrong, "tokenizer.json"},
		{"tokenizer.json", replace(`"[UNK]":1`, `"[UNK]":9999`), ErrWrong, "different models"},
		{"tokenizer.json", replace(`[CLS]`, `<s>`), ErrWrong, "lacks [CLS]"},
		{"config.json", replace(`"bert"`, `"mpnet"`), ErrWrong, `"mpnet"`},
		{"config.json", replace(`heads":2`, `heads":0`), ErrWrong, "sizes"},
		{"config.json", replace(`size":48`, `size":64`), ErrWrong, "has shape [48 32]"},
		{"config.json", replace(`layers":2`, `layers":3`), ErrWrong, "lacks the tensor encoder.layer.2"},
		{"1_Pooling/config.json", replace("", `{"pooling_mode_mean_tokens":false}`), ErrWrong, "pooling"},
	} {
		dir := embedtest.Model(t, 1)
		rewrite(t, dir, c.file, c.change)
		_, err := Open(t.Context(), Spec{Model: dir})
		wantError(t, err, c.cause, c.words)
	}

	_, err := Open(t.Context(), Spec{Model: t.TempDir()})
	wantError(t, err, ErrMissing, "has no config.json")
	_, err = Open(t.Context(), Spec{Model: "all-MiniLM"})
	wantError(t, err, ErrMissing, "neither a folder nor a model's name")
	_, err = Open(t.Context(), Spec{Model: embedtest.Reranker(t, 1)})
	wantError(t, err, ErrWrong, "is a reranker")
	_, err = OpenReranker(t.Context(), Spec{Model: DefaultModel})
	wantError(t, err, ErrWrong, "is an embedding model")
	_, err = Open(t.Context(), Spec{Model: Off})
	wantError(t, err, ErrOff, "")
}

func TestTheIDFollowsTheVectorsAndNotThePath(t *testing.T) {
	first := open(t, Spec{Model: embedtest.Model(t, 1)})
	if open(t, Spec{Model: embedtest.Model(t, 1)}).ID() != first.ID() {
		t.Error("a copy has another id")
	}
	if open(t, Spec{Model: embedtest.Model(t, 2)}).ID() == first.ID() {
		t.Error("other weights have the same id")
	}
	for file, settings := range map[string]string{
		"1_Pooling/config.json":             `{"pooling_mode_cls_token":true,"pooling_mode_mean_tokens":false}`,
		"sentence_bert_config.json":         `{"max_seq_length":8}`,
		"config_sentence_transformers.json": `{"prompts":{"document":"doc: "}}`,
	} {
		dir := embedtest.Model(t, 1)
		rewrite(t, dir, file, replace("", settings))
		m := open(t, Spec{Model: dir})
		if text := "a longer text"; m.ID() == first.ID() || slices.Equal(items(t, m, text)[0], items(t, first, text)[0]) {
			t.Errorf("%s should change the id and the vectors", file)
		}
	}
}

func TestAnUnloadedModelComesBackOnlyAsItself(t *testing.T) {
	dir := embedtest.Model(t, 1)
	m := open(t, Spec{Model: dir})
	before := items(t, m, "mail")[0]
	m.backend.(*local).unload()
	if !slices.Equal(items(t, m, "mail")[0], before) {
		t.Error("the vector changed")
	}

	m.backend.(*local).unload()
	rewrite(t, dir, "model.safetensors", func(data []byte) []byte { data[len(data)-2] ^= 1; return data })
	_, err := m.Query(t.Context(), "mail")
	wantError(t, err, ErrDamaged, "changed while it was in use")
}
