package recall

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
)

// A space is one model and the vectors that it has made. Only their signs are
// in memory; the few that a search wants in full are read from the file.
// The index's lock guards it.
type space struct {
	model Embedder
	file  vectorFile // no file, and no dimensions, before the first vector
	signs []uint64   // words() for each doc
	held  []bool
	count int
}

func (sp *space) words() int          { return (sp.file.dims + 63) / 64 }
func (sp *space) has(doc uint32) bool { return int(doc) < len(sp.held) && sp.held[doc] }

// openSpace loads the vectors that model made of docs.
func openSpace(dir string, model Embedder, docs []facts) (*space, error) {
	sp := &space{model: model}
	err := eachVectorFile(dir, vectorStem(model.ID()), func(path string, dims int) (err error) {
		if sp.file.File == nil {
			sp.file.dims = dims
			sp.file.File, err = os.OpenFile(path, os.O_RDWR, 0)
		}
		return err
	})
	if err != nil || sp.file.File == nil {
		return sp, err
	}
	sp.grow(len(docs))
	in, s := bufio.NewReaderSize(sp.file, 1<<18), make(slot, sp.file.slotSize())
	for doc := range docs {
		if _, err := io.ReadFull(in, s); err != nil {
			break
		}
		if docs[doc].length > 0 && s.holds(doc) {
			sp.hold(uint32(doc), s)
		}
	}
	return sp, nil
}

func (sp *space) grow(docs int) {
	if more := docs - len(sp.held); more > 0 {
		sp.held = append(sp.held, make([]bool, more)...)
		sp.signs = append(sp.signs, make([]uint64, more*sp.words())...)
	}
}

func (sp *space) signsOf(doc uint32) []uint64 { return sp.signs[int(doc)*sp.words():][:sp.words()] }

func (sp *space) hold(doc uint32, s slot) {
	signs := sp.signsOf(doc)
	for w := range signs {
		var word uint64
		part := s[slotHeader+w*64:]
		for i, v := range part[:min(64, len(part))] {
			word |= uint64(v>>7) << (i & 63)
		}
		signs[w] = word
	}
	sp.held[doc] = true
	sp.count++
}

func (sp *space) drop(doc uint32) {
	if sp.has(doc) {
		clear(sp.signsOf(doc))
		sp.held[doc] = false
		sp.count--
	}
}

func (sp *space) put(dir string, doc uint32, vector []float32) error {
	vector, err := sp.unit(vector)
	if err != nil {
		return err
	}
	if sp.file.File == nil {
		path := filepath.Join(dir, vectorStem(sp.model.ID())+strconv.Itoa(len(vector)))
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		sp.file = vectorFile{file, len(vector)}
	}
	s := newSlot(doc, vector)
	if _, err := sp.file.WriteAt(s, sp.file.offset(doc)); err != nil {
		return err
	}
	sp.grow(int(doc) + 1)
	sp.hold(doc, s)
	return nil
}

// unit checks a vector from the model, and returns it with a length of 1.
func (sp *space) unit(vector []float32) ([]float32, error) {
	var sum float64
	for _, v := range vector {
		sum += float64(v) * float64(v)
	}
	switch n := len(vector); {
	case n == 0 || n > MaxDims:
		return nil, fmt.Errorf("the model gave a vector of %d dimensions; 1 to %d are supported", n, MaxDims)
	case sp.file.dims != 0 && n != sp.file.dims:
		return nil, fmt.Errorf("the model gave a vector of %d dimensions, and earlier %d; if it was replaced, give it a new name", n, sp.file.dims)
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		return nil, errors.New("the model gave a vector that is not a number")
	}
	scaled, scale := make([]float32, len(vector)), float32(1/max(math.Sqrt(sum), 1e-9))
	for i, v := range vector {
		scaled[i] = v * scale
	}
	return scaled, nil
}

// read fills s with a doc's vector. One of zeros, for a text that the model
// cannot read, counts as none.
func (sp *space) read(doc uint32, s slot) bool {
	if !sp.has(doc) {
		return false
	}
	_, err := sp.file.ReadAt(s, sp.file.offset(doc))
	return err == nil && s.scale() != 0
}

func (sp *space) close() error {
	if sp == nil || sp.file.File == nil {
		return nil
	}
	return sp.file.Close()
}
