package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
)

const maxHeader = 1 << 20

// tensors is an open safetensors file: a length, a JSON table, and the numbers.
type tensors struct {
	file  *os.File
	start int64
	table map[string]tensor
}

type tensor struct {
	Dtype   string
	Shape   []int
	Offsets [2]int64 `json:"data_offsets"`
}

func readTensors(f *os.File) (*tensors, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var size uint64
	var table map[string]tensor
	if binary.Read(f, binary.LittleEndian, &size) != nil || size > maxHeader ||
		json.NewDecoder(io.LimitReader(f, int64(size))).Decode(&table) != nil {
		return nil, errors.New("it is cut short, or not a safetensors file")
	}
	ts := &tensors{file: f, start: 8 + int64(size), table: map[string]tensor{}}
	for name, t := range table {
		if t.Offsets[0] < 0 || t.Offsets[1] > info.Size()-ts.start {
			return nil, fmt.Errorf("it is cut short at %d bytes", info.Size())
		}
		ts.table[strings.TrimPrefix(name, "bert.")] = t
	}
	return ts, nil
}

// find returns where a tensor of the given shape starts in the file.
func (ts *tensors) find(name string, shape ...int) (int64, error) {
	t, ok := ts.table[name]
	size := int64(4)
	for _, n := range shape {
		size *= int64(n)
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("it lacks the tensor %s", name)
	case t.Dtype != "F32":
		return 0, fmt.Errorf("%s holds %q, and only F32 is supported", name, t.Dtype)
	case !slices.Equal(t.Shape, shape) || t.Offsets[1]-t.Offsets[0] != size:
		return 0, fmt.Errorf("%s has shape %v where %s implies %v", name, t.Shape, ConfigFile, shape)
	}
	return ts.start + t.Offsets[0], nil
}

// read fills out from the file. It uses buf, which must hold 4 bytes a number.
func (ts *tensors) read(out []float32, at int64, buf []byte) error {
	if _, err := ts.file.ReadAt(buf[:4*len(out)], at); err != nil {
		return fmt.Errorf("reading %s: %w", ts.file.Name(), err)
	}
	for i := range out {
		out[i] = math.Float32frombits(binary.LittleEndian.Uint32(buf[4*i:]))
	}
	return nil
}
