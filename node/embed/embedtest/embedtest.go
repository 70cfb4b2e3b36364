// Package embedtest writes tiny BERT models with random weights, so that tests can run the
// real encoder without a download. Their vectors are repeatable and mean nothing.
package embedtest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const hidden, inner, layers, positions = 32, 48, 2, 64

// Model returns the folder of an embedding model. Each seed gives another model.
func Model(t testing.TB, seed uint64) string { return write(t, seed, false) }

// Reranker returns the folder of a cross-encoder.
func Reranker(t testing.TB, seed uint64) string { return write(t, seed, true) }

func write(t testing.TB, seed uint64, reranker bool) string {
	t.Helper()
	vocab := map[string]int{}
	for _, piece := range strings.Fields("[PAD] [UNK] [CLS] [SEP] sign ##up mail ##ing : ? . [ ]") {
		vocab[piece] = len(vocab)
	}
	for _, r := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		vocab[string(r)] = len(vocab)
		vocab["##"+string(r)] = len(vocab)
	}
	marshal := func(v any) []byte {
		data, err := json.Marshal(v)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	table, numbers := weights(seed, len(vocab), reranker)
	header := marshal(table)

	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"config.json": marshal(map[string]any{
			"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, "num_attention_heads": 2, "vocab_size": len(vocab),
			"hidden_size": hidden, "intermediate_size": inner, "num_hidden_layers": layers, "max_position_embeddings": positions,
		}),
		"tokenizer.json": marshal(map[string]any{
			"normalizer": map[string]any{"type": "BertNormalizer", "lowercase": true},
			"model":      map[string]any{"continuing_subword_prefix": "##", "vocab": vocab},
		}),
		"model.safetensors": append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), numbers...),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func weights(seed uint64, vocabulary int, reranker bool) (table map[string]any, numbers []byte) {
	rng, table := rand.NewPCG(seed, 0), map[string]any{}
	add := func(name string, around float32, shape ...int) {
		start, count := len(numbers), 1
		for _, n := range shape {
			count *= n
		}
		for range count {
			v := around + float32(int8(rng.Uint64()))/256
			numbers = binary.LittleEndian.AppendUint32(numbers, math.Float32bits(v))
		}
		table[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(numbers)}}
	}
	linear := func(name string, outputs, inputs int) {
		add(name+".weight", 0, outputs, inputs)
		add(name+".bias", 0, outputs)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, hidden)
		add(name+".LayerNorm.bias", 0, hidden)
	}
	add("embeddings.word_embeddings.weight", 0, vocabulary, hidden)
	add("embeddings.position_embeddings.weight", 0, positions, hidden)
	add("embeddings.token_type_embeddings.weight", 0, 2, hidden)
	norm("embeddings")
	for i := range layers {
		p := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			linear(p+"attention."+name, hidden, hidden)
		}
		norm(p + "attention.output")
		linear(p+"intermediate.dense", inner, hidden)
		linear(p+"output.dense", hidden, inner)
		norm(p + "output")
	}
	if reranker {
		linear("pooler.dense", hidden, hidden)
		linear("classifier", 1, hidden)
	}
	return table, numbers
}
