package recall

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"math"
	"strings"
)

// facts are what ranking knows of a doc besides its terms.
type facts struct {
	thread uint64 // a hash; 0 for none
	at     int64  // Unix seconds; 0 for unknown
	turn   int32
	gist   uint32 // equal for near-duplicates
	length uint16 // in terms; 0 for a doc that is empty or erased
	traits trait
}

type trait uint8

const (
	asks       trait = 1 << iota // it holds a question
	endsAsking                   // and ends with one
	tellsTime                    // it says when something happened
)

type place struct {
	thread uint64
	turn   int32
}

func (f *facts) place(offset int32) place { return place{f.thread, f.turn + offset} }

// A record is a doc as the journal holds it: its facts, then its terms, each
// after a length byte. All zeros is an empty doc, so erasing is overwriting.
type record []byte

const factsSize = 27

// namePrefix marks the terms of a doc's speaker and author. No word has it.
const namePrefix = "@"

var le = binary.LittleEndian

func (a *analyzer) record(d Doc) record {
	r := make(record, factsSize, factsSize+len(d.Text)+len(d.Why)+32)
	var f facts
	length := 0
	put := func(term string) { r = append(append(r, byte(len(term))), term...) }
	word := func(t token) {
		from := len(r)
		put(t.term)
		if !t.extra && !t.stop {
			length++
		}
		if !t.filler {
			f.gist = crc32.Update(f.gist, castagnoli, r[from:])
		}
		if t.time {
			f.traits |= tellsTime
		}
	}
	a.scan(d.Text, word)
	gist := f.gist
	a.scan(d.Why, word)
	if len(r) == factsSize {
		return r
	}
	for name := range names(d.Speaker + " " + d.Author) {
		put(namePrefix + name)
	}

	if strings.ContainsAny(d.Text, "?？") {
		f.traits |= asks
	}
	if end := strings.TrimSpace(d.Text); strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？") {
		f.traits |= endsAsking
	}
	if d.Thread != "" {
		sum := sha256.Sum256([]byte(d.Thread))
		le.PutUint64(r, le.Uint64(sum[:])|1)
	}
	if !d.At.IsZero() {
		le.PutUint64(r[8:], uint64(d.At.Unix()))
	}
	le.PutUint32(r[16:], uint32(d.Turn))
	// "I am on call" from two speakers is two facts.
	le.PutUint32(r[20:], crc32.Update(gist, castagnoli, []byte(d.Speaker)))
	le.PutUint16(r[24:], uint16(min(max(length, 1), math.MaxUint16)))
	r[26] = byte(f.traits)
	return r
}

func (r record) facts() facts {
	return facts{
		thread: le.Uint64(r),
		at:     int64(le.Uint64(r[8:])),
		turn:   int32(le.Uint32(r[16:])),
		gist:   le.Uint32(r[20:]),
		length: le.Uint16(r[24:]),
		traits: trait(r[26]),
	}
}

func (r record) terms() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := r[factsSize:]; len(rest) > 0 && rest[0] != 0; {
			end := 1 + int(rest[0])
			if end > len(rest) || !yield(rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
