package trust

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"slices"
	"strings"

	"kith/ontology"
)

// A Recovery code is a person's root key. kith shows it once and keeps no copy.
type Recovery [17]byte

// Crockford's alphabet leaves out the letters that are misread on paper.
var recoveryEncoding = base32.NewEncoding("0123456789ABCDEFGHJKMNPQRSTVWXYZ")

// NewRecovery makes a new person's code.
func NewRecovery() (r Recovery) {
	rand.Read(r[:])
	return r
}

func (r Recovery) withChecksum() []byte {
	sum := ontology.Digest("kith recovery check v1", r[:])
	return append(r[:], sum[:3]...)
}

// String returns the code as eight groups of four characters.
func (r Recovery) String() string {
	text := []byte(recoveryEncoding.EncodeToString(r.withChecksum()))
	return string(bytes.Join(slices.Collect(slices.Chunk(text, 4)), []byte("-")))
}

// ParseRecovery reads a code as a person would type it.
func ParseRecovery(s string) (Recovery, error) {
	s = strings.Join(strings.Fields(strings.ToUpper(s)), "")
	s = strings.NewReplacer("-", "", "O", "0", "I", "1", "L", "1").Replace(s)
	var r Recovery
	data, err := recoveryEncoding.DecodeString(s)
	copy(r[:], data)
	if err != nil || !bytes.Equal(data, r.withChecksum()) {
		return Recovery{}, errors.New("that is not a recovery code; check its eight groups of four for a typing mistake")
	}
	return r, nil
}

func (r Recovery) root() ed25519.PrivateKey {
	seed := ontology.Digest("kith root key v1", r[:])
	return ed25519.NewKeyFromSeed(seed[:])
}

// Person returns whose code this is.
func (r Recovery) Person() ontology.PersonID {
	return ontology.PersonID(r.root()[ed25519.SeedSize:])
}

// Vouch names a main device. The one with the highest count can put out all others.
func (r Recovery) Vouch(device ontology.DeviceID, name string, count uint64) Voucher {
	return Voucher{
		Chain:  Chain{Person: r.Person(), Count: count}.extend(r.root(), device, true),
		Name:   name,
		Secret: ontology.Digest("kith person secret v1", r[:]),
	}
}
