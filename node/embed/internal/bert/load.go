// Package bert runs a BERT encoder from a Hugging Face folder: text in, one vector
// per word piece out. It knows nothing of where models come from or what vectors are for.
package bert

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"kith/node/embed/internal/matmul"
)

// The files of a model's folder.
const (
	ConfigFile    = "config.json"
	TokenizerFile = "tokenizer.json"
	WeightsFile   = "model.safetensors"
)

// Config is the part of config.json that shapes the encoder.
type Config struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionKind string  `json:"position_embedding_type"`
	Hidden       int     `json:"hidden_size"`
	Inner        int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Positions    int     `json:"max_position_embeddings"`
	Vocabulary   int     `json:"vocab_size"`
	Epsilon      float32 `json:"layer_norm_eps"`
}

// BERT-large fits these limits twice over.
const maxWidth, maxLayers, maxPositions = 8192, 48, 8192

func (c Config) check() error {
	switch {
	case c.Type != "bert" || c.Activation != "gelu" || c.PositionKind != "absolute":
		return fmt.Errorf("it describes a %q model with %q and %q positions, and only bert with gelu and absolute positions runs in the process",
			c.Type, c.Activation, c.PositionKind)
	case min(c.Hidden, c.Inner, c.Heads, c.Layers, c.Vocabulary) < 1, c.Positions < 8,
		max(c.Hidden, c.Inner, c.Heads) > maxWidth, c.Layers > maxLayers, c.Positions > maxPositions,
		c.Hidden%(c.Heads*matmul.TileColumns) != 0, c.Inner%matmul.TileColumns != 0:
		return fmt.Errorf("its sizes are not supported: %d layers, %d heads, widths %d and %d, %d positions", c.Layers, c.Heads, c.Hidden, c.Inner, c.Positions)
	}
	return nil
}

// An Encoder is a loaded model. It is safe for concurrent use.
type Encoder struct {
	Config
	*Tokenizer

	// Word embeddings are half of a small model and few are used, so they stay in the file.
	weights *tensors
	words   int64

	positions, segments []float32
	norm                layerNorm
	layers              []layer
	// A cross-encoder's head; nil in other models.
	pooler, classifier *matmul.Columns

	scratch sync.Pool
}

type layer struct {
	queryKeyValue, mix, up, down *matmul.Columns
	mixNorm, downNorm            layerNorm
}

// Load reads the model in dir. An error names the file at fault.
func Load(dir string) (*Encoder, error) {
	e := &Encoder{Config: Config{PositionKind: "absolute"}}
	for _, step := range []struct {
		file string
		load func(path string) error
	}{{ConfigFile, e.loadConfig}, {TokenizerFile, e.loadTokenizer}, {WeightsFile, e.loadWeights}} {
		if err := step.load(filepath.Join(dir, step.file)); err != nil {
			return nil, fmt.Errorf("%s: %w", step.file, err)
		}
	}
	return e, nil
}

// Close releases the weights file.
func (e *Encoder) Close() error { return e.weights.file.Close() }

// Scores reports whether the model is a cross-encoder.
func (e *Encoder) Scores() bool { return e.classifier != nil }

func (e *Encoder) loadConfig(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &e.Config); err != nil {
		return err
	}
	return e.check()
}

func (e *Encoder) loadTokenizer(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	e.Tokenizer, err = parseTokenizer(data, e.Vocabulary)
	return err
}

func (e *Encoder) loadWeights(path string) (err error) {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = f.Close()
		}
	}()
	if e.weights, err = readTensors(f); err != nil {
		return err
	}
	l := loader{tensors: e.weights}
	h := e.Hidden
	e.words, l.err = l.find("embeddings.word_embeddings.weight", e.Vocabulary, h)
	e.positions = l.floats("embeddings.position_embeddings.weight", e.Positions, h)
	e.segments = l.floats("embeddings.token_type_embeddings.weight", 2, h)
	e.norm = l.norm("embeddings.LayerNorm", e.Config)
	for i := range e.Layers {
		p := fmt.Sprintf("encoder.layer.%d.", i)
		e.layers = append(e.layers, layer{
			queryKeyValue: l.linear(h, h, p+"attention.self.query", p+"attention.self.key", p+"attention.self.value"),
			mix:           l.linear(h, h, p+"attention.output.dense"),
			mixNorm:       l.norm(p+"attention.output.LayerNorm", e.Config),
			up:            l.linear(e.Inner, h, p+"intermediate.dense"),
			down:          l.linear(h, e.Inner, p+"output.dense"),
			downNorm:      l.norm(p+"output.LayerNorm", e.Config),
		})
	}
	if _, ok := l.table["classifier.weight"]; ok {
		e.pooler, e.classifier = l.linear(h, h, "pooler.dense"), l.linear(1, h, "classifier")
	}
	return l.err
}

// A loader reads tensors until its first error.
type loader struct {
	*tensors
	err error
	buf []byte
}

// rows passes a tensor to each, row by row, so that loading needs no second copy of it.
func (l *loader) rows(name string, shape []int, each func(i int, row []float32)) {
	if l.err != nil {
		return
	}
	var at int64
	if at, l.err = l.find(name, shape...); l.err != nil {
		return
	}
	n, width := 1, shape[len(shape)-1]
	if len(shape) == 2 {
		n = shape[0]
	}
	row := make([]float32, width)
	if len(l.buf) < 4*width {
		l.buf = make([]byte, 4*width)
	}
	for i := 0; i < n && l.err == nil; i++ {
		l.err = l.read(row, at+int64(i)*int64(4*width), l.buf)
		each(i, row)
	}
}

func (l *loader) floats(name string, shape ...int) (all []float32) {
	l.rows(name, shape, func(_ int, row []float32) { all = append(all, row...) })
	return all
}

func (l *loader) norm(name string, c Config) layerNorm {
	return layerNorm{l.floats(name+".weight", c.Hidden), l.floats(name+".bias", c.Hidden), c.Epsilon}
}

// linear joins dense layers of one input into one product.
func (l *loader) linear(outputs, inputs int, names ...string) *matmul.Columns {
	if l.err != nil {
		return nil
	}
	c := new(matmul.Columns)
	c.Reset(outputs*len(names), inputs)
	for n, name := range names {
		l.rows(name+".weight", []int{outputs, inputs}, func(i int, row []float32) { c.Set(n*outputs+i, row) })
		copy(c.Bias[n*outputs:], l.floats(name+".bias", outputs))
	}
	return c
}
