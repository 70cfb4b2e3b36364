package ledger

import (
	"fmt"
	"runtime"
	"sync"

	"kith/ontology"
)

// A Bundle is entries of one pack, each after those that it cites, and bodies
// that they name. Nothing in it has been checked.
type Bundle struct {
	Entries [][]byte `cbor:"1,keyasint,omitempty"`
	Bodies  [][]byte `cbor:"2,keyasint,omitempty"`
}

// Size returns the bytes that the bundle holds.
func (b *Bundle) Size() int {
	n := 0
	for _, list := range [][][]byte{b.Entries, b.Bodies} {
		for _, raw := range list {
			n += len(raw)
		}
	}
	return n
}

// Encode returns the bundle as it is sealed.
func (b *Bundle) Encode() []byte { return ontology.Encode(b) }

// ParseBundle reads an encoded bundle.
func ParseBundle(data []byte) (Bundle, error) {
	var b Bundle
	if len(data) > MaxBundle {
		return b, fmt.Errorf("a bundle of %d bytes is %w", len(data), ErrOversized)
	}
	if ontology.Decode(data, &b) != nil {
		return Bundle{}, fmt.Errorf("a bundle is %w", ErrMalformed)
	}
	return b, nil
}

// Opened is what was sound in a bundle, and why the rest was not.
type Opened struct {
	Entries []*Entry
	Bodies  []ontology.Body
	Refused []error
}

// Open checks every entry's signature, on all cores, and every body's form.
// One that fails does not hold up the rest.
func (b *Bundle) Open() Opened {
	entries, errs := make([]*Entry, len(b.Entries)), make([]error, len(b.Entries))
	workers := min(runtime.GOMAXPROCS(0), len(b.Entries))
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := w; i < len(entries); i += workers {
				entries[i], errs[i] = Verify(b.Entries[i])
			}
		})
	}
	var o Opened
	for _, raw := range b.Bodies {
		if body, err := ontology.ParseBody(raw); err != nil {
			o.Refused = append(o.Refused, err)
		} else {
			o.Bodies = append(o.Bodies, body)
		}
	}
	wg.Wait()
	for i, e := range entries {
		if errs[i] != nil {
			o.Refused = append(o.Refused, errs[i])
		} else {
			o.Entries = append(o.Entries, e)
		}
	}
	return o
}
