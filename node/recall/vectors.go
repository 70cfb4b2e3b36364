package recall

import (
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

// A vectorFile holds one model's vectors, in a slot of fixed size for each
// doc. A slot that fails its checksum is empty.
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

// A slot is a vector as stored: a checksum, a scale, and a signed byte for each dimension.
type slot []byte

func newSlot(doc uint32, vector []float32) slot {
	scale := max(slices.Max(vector), -slices.Min(vector)) / math.MaxInt8
	s := make(slot, slotHeader+len(vector))
	for i, v := range vector {
		s[slotHeader+i] = byte(int8(math.Round(float64(v / max(scale, 1e-12)))))
	}
	le.PutUint32(s[4:], math.Float32bits(scale))
	le.PutUint32(s, checksum(int(doc), s[4:]))
	return s
}

func (s slot) holds(doc int) bool { return le.Uint32(s) == checksum(doc, s[4:]) }
func (s slot) scale() float32     { return math.Float32frombits(le.Uint32(s[4:])) }

func (s slot) dot(with []float32) float32 {
	var s0, s1, s2, s3 float32 // apart, so that the additions overlap
	v := s[slotHeader:]
	for ; len(v) >= 4 && len(with) >= 4; v, with = v[4:], with[4:] {
		s0 += signed[v[0]] * with[0]
		s1 += signed[v[1]] * with[1]
		s2 += signed[v[2]] * with[2]
		s3 += signed[v[3]] * with[3]
	}
	for i := range v {
		s0 += signed[v[i]] * with[i]
	}
	return (s0 + s1 + s2 + s3) * s.scale()
}

func (s slot) addTo(sum []float32, times float32) {
	times *= s.scale()
	for i, v := range s[slotHeader:] {
		sum[i] += signed[v] * times
	}
}

// signed is quicker than converting each byte.
var signed = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(int8(i))
	}
	return table
}()
