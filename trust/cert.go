package trust

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"filippo.io/age"

	"kith/ontology"
)

// ErrCert is the cause when a certificate does not verify.
var ErrCert = errors.New("the device's certificate is not valid")

// A Link is one key vouching for the next.
type Link struct {
	_      struct{} `cbor:",toarray"`
	Device ontology.DeviceID
	// Main marks the person's main device, which may revoke the others. Only
	// the root key sets it, or a main device for the key that succeeds its own.
	Main      bool
	Signature []byte
}

// A Chain leads from a person's root key to one of their devices.
type Chain struct {
	Person ontology.PersonID `cbor:"1,keyasint"`
	// Count is raised each time that the root key names a new main device.
	Count uint64 `cbor:"2,keyasint"`
	Links []Link `cbor:"3,keyasint"`
}

// A Cert is a device's chain, and what the device says of itself. The device
// signs it too, so nobody can claim a key that they do not hold.
type Cert struct {
	Chain
	Recipient string `cbor:"4,keyasint"` // age
	Name      string `cbor:"5,keyasint"` // the person's
	Label     string `cbor:"6,keyasint"` // the device's
	Proof     []byte `cbor:"7,keyasint"`
}

// Device returns the device that the chain leads to.
func (c *Chain) Device() ontology.DeviceID { return c.Links[len(c.Links)-1].Device }

// Main reports whether the chain makes its device a main device.
func (c *Chain) Main() bool { return c.Links[len(c.Links)-1].Main }

// extend returns the chain with one more link, signed by the key at its end.
func (c Chain) extend(signer ed25519.PrivateKey, device ontology.DeviceID, main bool) Chain {
	link := Link{Device: device, Main: main}
	link.Signature = ed25519.Sign(signer, c.linkMessage(link))
	c.Links = append(c.Links[:len(c.Links):len(c.Links)], link)
	return c
}

func (c *Chain) linkMessage(l Link) []byte {
	return append([]byte("kith device link v1\x00"), ontology.Encode([]any{c.Person, c.Count, l.Device, l.Main})...)
}

func (c Cert) proofMessage() []byte {
	c.Proof = nil
	return append([]byte("kith device proof v1\x00"), ontology.Encode(&c)...)
}

// Verify checks a certificate from anyone. Call it before any other method.
func (c *Cert) Verify() error {
	sum := ontology.Digest("kith certificate", ontology.Encode(c))
	slot := &verified[sum[0]]
	if known := slot.Load(); known != nil && *known == sum {
		return nil
	}
	err := c.verify()
	if err == nil {
		slot.Store(&sum)
	}
	return err
}

// verified remembers good certificates. Each comes again in every pack of its
// person's, and costs as much to check as ten entries.
var verified [256]atomic.Pointer[[32]byte]

func (c *Cert) verify() error {
	if len(c.Links) == 0 || len(c.Links) > MaxChain {
		return fmt.Errorf("%w: it has %d links", ErrCert, len(c.Links))
	}
	signer, main := c.Person[:], true
	for _, l := range c.Links {
		if l.Main && !main || !ed25519.Verify(signer, c.linkMessage(l), l.Signature) {
			return fmt.Errorf("%w: it does not lead to its person's key", ErrCert)
		}
		signer, main = l.Device[:], l.Main
	}
	if !ed25519.Verify(signer, c.proofMessage(), c.Proof) {
		return fmt.Errorf("%w: the device did not sign it", ErrCert)
	}
	if CheckName(c.Name) != nil || CheckName(c.Label) != nil {
		return fmt.Errorf("%w: a name in it is not allowed", ErrCert)
	}
	// A key that cannot be sealed to would spoil every envelope of its pack.
	r, err := age.ParseHybridRecipient(c.Recipient)
	if err == nil {
		_, err = r.Wrap(make([]byte, 16))
	}
	if err != nil {
		return fmt.Errorf("%w: its encryption key is unusable", ErrCert)
	}
	return nil
}

// CheckName reports why s cannot name a person, a device or a pack.
func CheckName(s string) error {
	switch {
	case s == "" || s != strings.TrimSpace(s):
		return errors.New("a name cannot be empty, nor begin or end with a space")
	case len(s) > MaxName:
		return fmt.Errorf("a name may have %d bytes, not %d; shorten it", MaxName, len(s))
	case !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }):
		return errors.New("a name cannot hold control or invisible characters; type it plainly")
	}
	return nil
}
