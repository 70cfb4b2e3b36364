package ledger

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"kith/ontology"
)

func key(n byte) ed25519.PrivateKey { return ed25519.NewKeyFromSeed(bytes.Repeat([]byte{n}, 32)) }

func sign(t testing.TB, h Header, k ed25519.PrivateKey) *Entry {
	t.Helper()
	e, err := Sign(h, k)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func filled[T ~[32]byte](b byte) T { return T(bytes.Repeat([]byte{b}, 32)) }

// vector builds the item and the entry that the protocol's page describes.
func vector(t testing.TB) (ontology.Body, *Entry) {
	person := filled[ontology.PersonID](0xaa)
	body, err := ontology.Item{Salt: [16]byte(bytes.Repeat([]byte{0x11}, 16)), Author: person, Text: "hello", Kind: ontology.Fact}.Body()
	if err != nil {
		t.Fatal(err)
	}
	act := ontology.Act{Targets: []ontology.Target{{Item: body.ID}}, Tier: ontology.Knowledge, Via: ontology.ViaTerminal}
	return body, sign(t, Header{
		Pack: filled[ontology.PackID](0xbb), Person: person, Seq: 2, Prev: filled[ontology.Hash](0xcc), Time: 1_800_000_000_000,
		Kind: "promote", Heads: []ontology.Hash{filled[ontology.Hash](0xdd)}, Payload: ontology.Encode(&act),
	}, key(1))
}

func TestThePublishedVectorsHold(t *testing.T) {
	page, err := os.ReadFile("../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	published := strings.Join(strings.Fields(string(page)), "")
	body, e := vector(t)
	header, signature := split(e.Bytes())
	for name, value := range map[string][]byte{"body": body.Raw, "id": body.ID[:], "header": header, "hash": e.Hash[:], "signature": signature} {
		if !strings.Contains(published, name+hex.EncodeToString(value)) {
			t.Errorf("the page lacks: %s %x", name, value)
		}
	}
}

func TestABadEntryIsRefusedByName(t *testing.T) {
	_, e := vector(t)
	header, signature := split(e.Bytes())
	signed := func(header []byte, k ed25519.PrivateKey) []byte {
		return slices.Concat(header, ed25519.Sign(k, signedMessage(hashHeader(header))))
	}
	if _, err := Verify(signed(header, key(1))); err != nil {
		t.Fatal(err)
	}
	orphan := e.Header
	orphan.Prev = ontology.Hash{}
	for name, c := range map[string]struct {
		raw  []byte
		want error
	}{
		"tampered":             {slices.Concat(bytes.Replace(header, []byte("promote"), []byte("retract"), 1), signature), ErrSignature},
		"signed by another":    {signed(header, key(2)), ErrSignature},
		"signed for no domain": {slices.Concat(header, ed25519.Sign(key(1), e.Hash[:])), ErrSignature},
		"truncated":            {e.Bytes()[:len(e.Bytes())-1], ErrMalformed},
		"empty":                {nil, ErrMalformed},
		"oversized":            {make([]byte, MaxEntry+1), ErrOversized},
		"a second encoding":    {signed(slices.Concat(header[:1], []byte{0x18}, header[1:]), key(1)), ErrMalformed},
		"with no link":         {sign(t, orphan, key(1)).Bytes(), ErrMalformed},
		"of a later format":    {signed(slices.Concat(header[:1], []byte{Version + 1}, header[2:]), key(1)), ErrVersion},
	} {
		if _, err := Verify(c.raw); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	for i := range e.Bytes() {
		flipped := bytes.Clone(e.Bytes())
		flipped[i] ^= 1
		if _, err := Verify(flipped); err == nil {
			t.Fatalf("byte %d is not covered by the signature", i)
		}
	}
}

func FuzzBundle(f *testing.F) {
	body, e := vector(f)
	f.Add((&Bundle{Entries: [][]byte{e.Bytes()}, Bodies: [][]byte{body.Raw}}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := ParseBundle(data)
		if err != nil {
			return
		}
		o := b.Open()
		if len(o.Entries)+len(o.Bodies)+len(o.Refused) != len(b.Entries)+len(b.Bodies) {
			t.Error("something was dropped with no cause")
		}
		for _, got := range o.Entries {
			if got.Device == e.Device && got.Hash != e.Hash {
				t.Error("a forged entry verified")
			}
		}
	})
}
