package ontology

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A name is 32 bytes. Its type parameter only keeps the sorts of name apart.
type name[Of any] [32]byte

type (
	item   struct{}
	entry  struct{}
	pack   struct{}
	person struct{}
	device struct{}
)

type (
	// ID is the hash of an item's salted body.
	ID = name[item]
	// Hash is the hash of a ledger entry's header.
	Hash = name[entry]
	// PackID is the hash of a pack's first entry.
	PackID = name[pack]
	// PersonID is a person's root public key.
	PersonID = name[person]
	// DeviceID is a device's public key.
	DeviceID = name[device]
)

// String returns all 64 hex digits.
func (n name[Of]) String() string { return hex.EncodeToString(n[:]) }

// Short returns the 16 hex digits by which kith shows an id. For a person or
// a device this is the fingerprint.
func (n name[Of]) Short() string { return hex.EncodeToString(n[:8]) }

// IsZero reports whether n is unset.
func (n name[Of]) IsZero() bool { return n == name[Of]{} }

// Compare orders names by their bytes.
func (n name[Of]) Compare(m name[Of]) int { return bytes.Compare(n[:], m[:]) }

// MarshalText implements [encoding.TextMarshaler].
func (n name[Of]) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, n[:]), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *name[Of]) UnmarshalText(text []byte) error {
	if len(text) != 2*len(n) {
		return fmt.Errorf("an id has %d hex digits, not %d", 2*len(n), len(text))
	}
	_, err := hex.Decode(n[:], text)
	return err
}

// Digest hashes data under a domain string, so that a hash made for one
// purpose never passes for another.
func Digest(domain string, data []byte) (sum [32]byte) {
	h := sha256.New()
	h.Write(append([]byte(domain), 0))
	h.Write(data)
	h.Sum(sum[:0])
	return sum
}

// Personal returns the id of the pack whose only members are p's own devices.
func Personal(p PersonID) PackID { return Digest("kith personal pack v1", p[:]) }

// Local returns the id of the logs that never leave a device of p's. They
// record its data and information.
func Local(p PersonID) PackID { return Digest("kith local pack v1", p[:]) }
