package trust

import (
	"bytes"
	"crypto/rand"
	"encoding/base32"
	"errors"
	"strings"
	"unicode"

	"kith/ontology"
)

const (
	linkScheme = "kith://join/"
	maxLink    = 16 << 10
)

// Lower-case letters and digits survive chat programs, and hold no markup.
var linkEncoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// The causes for which a link cannot be read.
var (
	ErrNotLink = errors.New("that is not a kith link; paste the whole link, which begins with " + linkScheme)
	ErrMangled = errors.New("the link is cut short or altered; ask for it to be sent again, and paste all of it")
)

// An Invite lets one key into a pack, or, for a person's personal pack, links
// one device. Whoever holds it can use it.
type Invite struct {
	Device ontology.DeviceID `cbor:"1,keyasint"` // the inviter's
	Pack   ontology.PackID   `cbor:"2,keyasint"`
	Secret [16]byte          `cbor:"3,keyasint"`
	// Expires lets the joiner say so early. The inviter's own record decides.
	Expires int64    `cbor:"4,keyasint"`
	Addrs   [][]byte `cbor:"5,keyasint,omitempty"` // multiaddrs
	Relays  []string `cbor:"6,keyasint,omitempty"`
	// LinksDevice tells a device link from an invite to a pack.
	LinksDevice bool `cbor:"7,keyasint,omitempty"`
}

// NewInvite makes an invite with a new secret.
func NewInvite(device ontology.DeviceID, pack ontology.PackID, expires int64) Invite {
	inv := Invite{Device: device, Pack: pack, Expires: expires}
	rand.Read(inv.Secret[:])
	return inv
}

func withLinkChecksum(data []byte) []byte {
	sum := ontology.Digest("kith link check v1", data)
	return append(data[:len(data):len(data)], sum[:4]...)
}

// Link returns the invite as text to send.
func (inv *Invite) Link() string {
	return linkScheme + linkEncoding.EncodeToString(withLinkChecksum(ontology.Encode(inv)))
}

// ParseInvite reads a link as it comes out of a chat or a mail: wrapped,
// quoted, in brackets, or followed by a full stop.
func ParseInvite(text string) (Invite, error) {
	_, rest, found := strings.Cut(strings.ToLower(strings.Join(strings.Fields(text), "")), linkScheme)
	if !found || len(text) > maxLink {
		return Invite{}, ErrNotLink
	}
	rest = strings.Map(func(r rune) rune {
		if r == '>' || r == '-' || unicode.Is(unicode.Cf, r) { // what wrapping and quoting put inside
			return -1
		}
		return r
	}, rest)
	if end := strings.IndexFunc(rest, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '2' || r > '7') }); end >= 0 {
		rest = rest[:end]
	}
	data, err := linkEncoding.DecodeString(rest)
	var inv Invite
	if n := len(data) - 4; err != nil || n < 0 || !bytes.Equal(data, withLinkChecksum(data[:n])) || ontology.Decode(data[:n], &inv) != nil {
		return Invite{}, ErrMangled
	}
	return inv, nil
}
