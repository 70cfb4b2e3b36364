package trust

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"filippo.io/age"
)

// ErrSealed is the cause when an envelope is for other devices, or was altered.
var ErrSealed = errors.New("the envelope does not open with this device's key")

// Seal encrypts a message so that only the given devices can read it. An
// envelope does not say who sent it: only the signatures inside do.
func Seal(to []Cert, message []byte) ([]byte, error) {
	if len(to) > maxRecipients {
		return nil, fmt.Errorf("an envelope can go to %d devices, not %d", maxRecipients, len(to))
	}
	recipients := make([]age.Recipient, len(to))
	for i := range to {
		r, err := age.ParseHybridRecipient(to[i].Recipient)
		if err != nil {
			return nil, err
		}
		recipients[i] = r
	}
	envelope := bytes.NewBuffer(make([]byte, 0, len(message)+len(message)>>10+2048*len(to)))
	w, err := age.Encrypt(envelope, recipients...)
	if err != nil {
		return nil, err
	}
	if _, err := w.Write(message); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return envelope.Bytes(), nil
}

// Unseal opens an envelope. It returns all of the message or none.
func (k Keys) Unseal(envelope []byte) ([]byte, error) {
	r, err := age.Decrypt(bytes.NewReader(envelope), k.age)
	if err != nil {
		return nil, ErrSealed
	}
	message := bytes.NewBuffer(make([]byte, 0, len(envelope)))
	if _, err := io.Copy(message, r); err != nil {
		return nil, ErrSealed
	}
	return message.Bytes(), nil
}
