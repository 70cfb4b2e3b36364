package recall

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MaxDims is the longest vector that a model may give.
const MaxDims = 8192

const (
	vectorPrefix = "vectors1-"
	slotHeader   = 8 // a checksum and a scale
)

// A vectorFile holds one model's vectors, a byte for each dimension, in a
// slot of fixed size for each doc. A slot that fails its checksum is empty.
// The file's name holds a hash of the model's id, and the dimensions.
type vectorFile struct {
	*os.File
	dims int
}

func (f vectorFile) slotSize() int           { return slotHeader + f.dims }
func (f vectorFile) offset(doc uint32) int64 { return int64(doc) * int64(f.slotSize()) }

func vectorStem(model string) string {
	return fmt.Sprintf("%s%.8x-", vectorPrefix, sha256.Sum256([]byte(model)))
}

// eachVectorFile calls do with the files in dir whose names start with prefix.
func eachVectorFile(dir, prefix string, do func(path string, dims int) error) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		name := e.Name()
		dims, _ := strconv.Atoi(name[strings.LastIndex(name, "-")+1:])
		if strings.HasPrefix(name, prefix) && 0 < dims && dims <= MaxDims {
			err = errors.Join(err, do(filepath.Join(dir, name), dims))
		}
	}
	return err
}

// editVectorFiles changes every model's file, in use or not.
func editVectorFiles(dir string, edit func(f vectorFile, size int64) error) error {
	return eachVectorFile(dir, vectorPrefix, func(path string, dims int) error {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			err = edit(vectorFile{file, dims}, size)
		}
		return errors.Join(err, file.Close())
	})
}

// trimVectors drops the vectors of docs that the journal has lost, whose
// numbers may go to other texts.
func trimVectors(dir string, docs int) error {
	return editVectorFiles(dir, func(f vectorFile, size int64) error {
		if end := f.offset(uint32(docs)); size > end {
			return errors.Join(f.Truncate(end), f.Sync())
		}
		return nil
	})
}

func eraseVectors(dir string, docs []uint32) error {
	return editVectorFiles(dir, func(f vectorFile, size int64) error {
		blank := make([]byte, f.slotSize())
		for _, doc := range docs {
			if f.offset(doc) >= size {
				continue
			}
			if _, err := f.WriteAt(blank, f.offset(doc)); err != nil {
				return err
			}
		}
		return f.Sync()
	})
}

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
	in, slot := bufio.NewReaderSize(sp.file, 1<<18), make([]byte, sp.file.slotSize())
	for doc := range docs {
		if _, err := io.ReadFull(in, slot); err != nil {
			break
		}
		if docs[doc].length > 0 && le.Uint32(slot) == checksum(doc, slot[4:]) {
			sp.hold(uint32(doc), slot)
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

func (sp *space) hold(doc uint32, slot []byte) {
	signs := sp.signsOf(doc)
	for w := range signs {
		var word uint64
		part := slot[slotHeader+w*64:]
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
	scale := max(slices.Max(vector), -slices.Min(vector)) / math.MaxInt8
	slot := make([]byte, sp.file.slotSize())
	for i, v := range vector {
		slot[slotHeader+i] = byte(int8(math.Round(float64(v / max(scale, 1e-12)))))
	}
	le.PutUint32(slot[4:], math.Float32bits(scale))
	le.PutUint32(slot, checksum(int(doc), slot[4:]))
	if _, err := sp.file.WriteAt(slot, sp.file.offset(doc)); err != nil {
		return err
	}
	sp.grow(int(doc) + 1)
	sp.hold(doc, slot)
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

// cosine compares a doc's vector with a unit vector, using slot as scratch.
// A vector of zeros, for a text that the model cannot read, counts as none.
func (sp *space) cosine(doc uint32, with []float32, slot []byte) (float32, bool) {
	if !sp.has(doc) {
		return 0, false
	}
	if _, err := sp.file.ReadAt(slot, sp.file.offset(doc)); err != nil || le.Uint32(slot[4:]) == 0 {
		return 0, false
	}
	var s0, s1, s2, s3 float32 // apart, so that the additions overlap
	v := slot[slotHeader:]
	for ; len(v) >= 4 && len(with) >= 4; v, with = v[4:], with[4:] {
		s0 += signed[v[0]] * with[0]
		s1 += signed[v[1]] * with[1]
		s2 += signed[v[2]] * with[2]
		s3 += signed[v[3]] * with[3]
	}
	for i := range v {
		s0 += signed[v[i]] * with[i]
	}
	return (s0 + s1 + s2 + s3) * math.Float32frombits(le.Uint32(slot[4:])), true
}

// signed is quicker than converting each byte.
var signed = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(int8(i))
	}
	return table
}()

func (sp *space) close() error {
	if sp == nil || sp.file.File == nil {
		return nil
	}
	return sp.file.Close()
}
