package trust

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"kith/ontology"
)

func freshPerson(t *testing.T, name string) (*Identity, Recovery) {
	t.Helper()
	id, code, err := NewPerson(name, "laptop")
	if err != nil {
		t.Fatal(err)
	}
	return id, code
}

func TestOnlyItsRecipientsOpenAnEnvelope(t *testing.T) {
	alice, _ := freshPerson(t, "Alice")
	eve, _ := freshPerson(t, "Eve")
	message := bytes.Repeat([]byte("a secret "), 20_000)
	envelope, err := Seal([]Cert{alice.Cert}, message)
	if err != nil || bytes.Contains(envelope, []byte("secret")) {
		t.Fatal("not sealed:", err)
	}
	if got, err := alice.Unseal(envelope); err != nil || !bytes.Equal(got, message) {
		t.Error("the recipient cannot open it:", err)
	}
	if _, err := eve.Unseal(envelope); !errors.Is(err, ErrSealed) {
		t.Error("a stranger got", err)
	}
	if got, err := alice.Unseal(envelope[:len(envelope)-1]); got != nil || !errors.Is(err, ErrSealed) {
		t.Errorf("a cut envelope gave %d bytes and %v", len(got), err)
	}
}

func TestAForgedCertificateIsRefused(t *testing.T) {
	alice, _ := freshPerson(t, "Alice")
	eve, _ := freshPerson(t, "Eve")
	keys, _ := NewKeys()
	phone, err := keys.Accept(alice.Vouch(keys.Device()), "phone")
	if err != nil || phone.Person() != alice.Person() || phone.Cert.Main() {
		t.Fatal("a linked device is not sound:", err)
	}
	proved := func(c Cert, change func(*Cert)) Cert {
		change(&c)
		c.Proof = ed25519.Sign(eve.Signing, c.proofMessage())
		return c
	}
	for name, c := range map[string]Cert{
		"of another person":         proved(eve.Cert, func(c *Cert) { c.Person = alice.Person() }),
		"with a higher count":       proved(eve.Cert, func(c *Cert) { c.Count++ }),
		"for another's device":      proved(eve.Cert, func(c *Cert) { c.Chain = eve.Vouch(alice.Device()).Chain }),
		"made main by a linked one": proved(eve.Cert, func(c *Cert) { c.Chain = phone.vouch(eve.Device(), true).Chain }),
		"with an escape in a name":  proved(eve.Cert, func(c *Cert) { c.Name = "Eve\x1b[2J" }),
		"with an unusable key":      proved(eve.Cert, func(c *Cert) { c.Recipient = "age1" }),
		"with no links":             {},
	} {
		if err := c.Verify(); !errors.Is(err, ErrCert) {
			t.Errorf("a certificate %s: %v", name, err)
		}
	}
}

func TestARecoveryCodeSurvivesHandwriting(t *testing.T) {
	id, code := freshPerson(t, "Alice")
	typed := strings.ToLower(strings.NewReplacer("-", " ", "0", "O", "1", "l").Replace(code.String())) + "\r\n"
	if got, err := ParseRecovery(typed); err != nil || got.Person() != id.Person() {
		t.Error(typed, err)
	}
	if _, err := ParseRecovery(code.String()[5:] + code.String()[:4]); err == nil {
		t.Error("a shuffled code was taken")
	}
}

func TestALinkSurvivesAChatOrSaysThatItDidNot(t *testing.T) {
	invite := NewInvite(ontology.DeviceID{1}, ontology.PackID{2}, 3)
	link := invite.Link()
	wrap := func(sep string) string { return regexp.MustCompile(".{40}").ReplaceAllString(link, "${0}"+sep) }
	for _, pasted := range []string{
		link, link + ".", "<" + link + ">", "join me: (" + link + "), ok?", "`" + link + "`", strings.ToUpper(link),
		wrap("\n"), wrap("\r\n> "), wrap("\u200b"), wrap("\u00ad"),
	} {
		if got, err := ParseInvite(pasted); err != nil || !reflect.DeepEqual(got, invite) {
			t.Errorf("%q: %v", pasted, err)
		}
	}
	for n := len(linkScheme); n < len(link); n++ {
		if _, err := ParseInvite(link[:n]); !errors.Is(err, ErrMangled) {
			t.Fatalf("cut at %d: %v", n, err)
		}
	}
	if _, err := ParseInvite("https://example.com"); !errors.Is(err, ErrNotLink) {
		t.Error(err)
	}
}

func FuzzInvite(f *testing.F) {
	invite := Invite{Expires: 1, Addrs: [][]byte{{4, 127, 0, 0, 1}}}
	f.Add(invite.Link())
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := ParseInvite(text); err == nil {
			if again, err := ParseInvite(got.Link()); err != nil || again.Link() != got.Link() {
				t.Error("a link does not read back:", err)
			}
		}
	})
}
