package trust

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"

	"filippo.io/age"

	"kith/ontology"
)

// Keys are a device's private keys.
type Keys struct {
	// Signing is also the device's libp2p key.
	Signing ed25519.PrivateKey
	age     *age.HybridIdentity
}

// NewKeys makes the keys of a new device.
func NewKeys() (Keys, error) {
	_, signing, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Keys{}, err
	}
	sealing, err := age.GenerateHybridIdentity()
	return Keys{Signing: signing, age: sealing}, err
}

// Device returns the device's id.
func (k Keys) Device() ontology.DeviceID {
	return ontology.DeviceID(k.Signing[ed25519.SeedSize:])
}

// A Voucher is what a device is given to become one of a person's. It is secret.
type Voucher struct {
	Chain Chain  `cbor:"1,keyasint"`
	Name  string `cbor:"2,keyasint"`
	// Secret is shared by the person's devices: see [Identity.Blind].
	Secret [32]byte `cbor:"3,keyasint"`
}

// An Identity is a device that belongs to a person.
type Identity struct {
	Keys
	Cert   Cert
	secret [32]byte
}

// Accept joins the keys to a voucher that was made for them.
func (k Keys) Accept(v Voucher, label string) (*Identity, error) {
	if err := errors.Join(CheckName(v.Name), CheckName(label)); err != nil {
		return nil, err
	}
	c := Cert{Chain: v.Chain, Recipient: k.age.Recipient().String(), Name: v.Name, Label: label}
	c.Proof = ed25519.Sign(k.Signing, c.proofMessage())
	if err := c.Verify(); err != nil {
		return nil, err
	}
	return &Identity{Keys: k, Cert: c, secret: v.Secret}, nil
}

// NewPerson makes a person with a first device, and the code that stands for their root key.
func NewPerson(name, label string) (*Identity, Recovery, error) {
	keys, err := NewKeys()
	if err != nil {
		return nil, Recovery{}, err
	}
	code := NewRecovery()
	id, err := keys.Accept(code.Vouch(keys.Device(), name, 1), label)
	return id, code, err
}

// Person returns whose device this is.
func (id *Identity) Person() ontology.PersonID { return id.Cert.Person }

// Vouch certifies another device. Revoking this device revokes that one too.
func (id *Identity) Vouch(device ontology.DeviceID) Voucher { return id.vouch(device, false) }

func (id *Identity) vouch(device ontology.DeviceID, main bool) Voucher {
	return Voucher{Chain: id.Cert.extend(id.Signing, device, main), Name: id.Cert.Name, Secret: id.secret}
}

// Successor returns the same device with new keys, for a home that was copied.
func (id *Identity) Successor() (*Identity, error) {
	keys, err := NewKeys()
	if err != nil {
		return nil, err
	}
	return keys.Accept(id.vouch(keys.Device(), id.Cert.Main()), id.Cert.Label)
}

// Blind hashes data so that the person's devices agree on the result, and
// nobody else can test a guess against it.
func (id *Identity) Blind(domain string, data []byte) (sum [32]byte) {
	mac := hmac.New(sha256.New, id.secret[:])
	mac.Write(append([]byte(domain), 0))
	mac.Write(data)
	mac.Sum(sum[:0])
	return sum
}

type identityFile struct {
	Seed   [ed25519.SeedSize]byte `cbor:"1,keyasint"`
	Age    string                 `cbor:"2,keyasint"`
	Cert   Cert                   `cbor:"3,keyasint"`
	Secret [32]byte               `cbor:"4,keyasint"`
}

// Marshal returns the identity with its private keys.
func (id *Identity) Marshal() []byte {
	return ontology.Encode(identityFile{[32]byte(id.Signing.Seed()), id.age.String(), id.Cert, id.secret})
}

// ParseIdentity reads what [Identity.Marshal] wrote.
func ParseIdentity(data []byte) (*Identity, error) {
	var f identityFile
	if err := ontology.Decode(data, &f); err != nil {
		return nil, fmt.Errorf("the key file is damaged: %w", err)
	}
	sealing, err := age.ParseHybridIdentity(f.Age)
	if err != nil {
		return nil, errors.New("the key file is damaged: its encryption key is unreadable")
	}
	id := &Identity{Keys: Keys{ed25519.NewKeyFromSeed(f.Seed[:]), sealing}, Cert: f.Cert, secret: f.Secret}
	if f.Cert.Verify() != nil || f.Cert.Device() != id.Device() || f.Cert.Recipient != sealing.Recipient().String() {
		return nil, errors.New("the key file is damaged: its keys and certificate do not match")
	}
	return id, nil
}
