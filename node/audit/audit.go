// Package audit keeps a bounded log of which items were served to whom. It
// holds ids and names, and never a query or an item's text.
//
// A record is one line, written with one system call and never synced: it
// survives a crash of the daemon, though not always one of the machine.
package audit

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The log is at most Segments files of about SegmentSize bytes. The oldest goes first.
const (
	Segments    = 64
	SegmentSize = 1 << 20
)

// A Record is one answer to one caller. No string may hold a tab or a line end.
type Record struct {
	At time.Time `json:"at"`
	// Agent is empty for the person.
	Agent string `json:"agent,omitempty"`
	// Call is the use case, such as recall or why.
	Call     string   `json:"call"`
	RecallID string   `json:"recall_id,omitempty"`
	Items    []string `json:"items"`
}

func (r *Record) line() []byte {
	// The line end comes first, so that a torn record never runs into the next.
	return fmt.Appendf(nil, "\n%d\t%s\t%s\t%s\t%s\t.", r.At.UnixMilli(), r.Agent, r.Call, r.RecallID, strings.Join(r.Items, " "))
}

func parse(line string) (Record, bool) {
	f := strings.Split(line, "\t")
	ms, err := strconv.ParseInt(f[0], 10, 64)
	if err != nil || len(f) != 6 || f[5] != "." {
		return Record{}, false
	}
	return Record{time.UnixMilli(ms).UTC(), f[1], f[2], f[3], strings.Fields(f[4])}, true
}

// A Log is safe for concurrent use.
type Log struct {
	dir         string
	segmentSize int64

	mu     sync.Mutex
	newest int
	file   *os.File // nil until the first record
	size   int64
}

// Open opens the log in dir, which it creates if need be.
func Open(dir string) (*Log, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	l := &Log{dir: dir, segmentSize: SegmentSize}
	for _, f := range files {
		n, _ := strconv.Atoi(f.Name()) // a stray file counts as 0
		l.newest = max(l.newest, n)
	}
	return l, err
}

func (l *Log) path(segment int) string { return filepath.Join(l.dir, fmt.Sprintf("%08d", segment)) }

// Add appends a record.
func (l *Log) Add(r Record) error {
	line := r.line()
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.file == nil || l.size >= l.segmentSize {
		if err := l.advance(); err != nil {
			return err
		}
	}
	n, err := l.file.Write(line)
	l.size += int64(n)
	return err
}

// advance opens the newest segment or, if that is open, starts the next.
func (l *Log) advance() error {
	if full := l.file; full != nil {
		l.file, l.newest = nil, l.newest+1
		if err := full.Close(); err != nil {
			return err
		}
	}
	if err := os.Remove(l.path(l.newest - Segments)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(l.path(l.newest), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	l.file, l.size = file, info.Size()
	return nil
}

// Search visits the records that hold hint anywhere, newest first, until visit
// returns false. An empty hint is in every record.
func (l *Log) Search(hint string, visit func(Record) bool) error {
	l.mu.Lock()
	newest := l.newest
	l.mu.Unlock()
	needle := []byte(cmp.Or(hint, "\t"))
	for n := newest; n >= 0 && n > newest-Segments; n-- {
		data, err := os.ReadFile(l.path(n))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, line := range slices.Backward(linesWith(data, needle)) {
			if r, ok := parse(string(line)); ok && !visit(r) {
				return nil
			}
		}
	}
	return nil
}

func linesWith(data, needle []byte) (lines [][]byte) {
	for {
		at := bytes.Index(data, needle)
		if at < 0 {
			return lines
		}
		var line []byte
		line, data, _ = bytes.Cut(data[bytes.LastIndexByte(data[:at], '\n')+1:], []byte{'\n'})
		lines = append(lines, line)
	}
}

// Close closes the log.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
