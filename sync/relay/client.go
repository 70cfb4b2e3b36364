package relay

import (
	"context"
	"errors"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/peer"

	"kith/sync/mesh"
)

const mailProtocol = "/kith/relay/mail/1"

// A Device is an Ed25519 public key.
type Device = [32]byte

// A Slot tells apart the letters from one device to another. Its sender chooses it.
type Slot struct {
	_      struct{} `cbor:",toarray"`
	Thread [8]byte
	Number uint64
}

// A Letter is what a listing says of one.
type Letter struct {
	_     struct{} `cbor:",toarray"`
	From  Device
	Slot  Slot
	Stamp int64 // differs once the slot is written again
}

type verb uint8

const (
	put verb = iota + 1
	withdraw
	list
	get
	remove
)

type request struct {
	Verb  verb   `cbor:"1,keyasint"`
	Other Device `cbor:"2,keyasint"` // the addressee of put and withdraw, the sender of get and remove
	Slot  Slot   `cbor:"3,keyasint"`
	Data  []byte `cbor:"4,keyasint,omitempty"`
	After int64  `cbor:"5,keyasint,omitempty"`
}

type status uint8

const (
	done status = iota
	full
	gone
	failed
)

type reply struct {
	Status  status   `cbor:"1,keyasint,omitempty"`
	Data    []byte   `cbor:"2,keyasint,omitempty"`
	Letters []Letter `cbor:"3,keyasint,omitempty"`
}

// What a mailbox can say besides yes.
var (
	ErrFull   = errors.New("the relay's mailbox is full")
	ErrGone   = errors.New("the letter is no longer there")
	errFailed = errors.New("the relay could not use its store")
)

// A Mailbox is one device's view of a relay that its mesh is connected to.
type Mailbox struct {
	Host  host.Host
	Relay peer.ID
}

func (m Mailbox) ask(ctx context.Context, req request) (reply, error) {
	if req.Verb != list {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 2*time.Minute)
		defer cancel()
	}
	r, err := mesh.Ask[reply](ctx, m.Host, m.Relay, mailProtocol, req, MaxLetter+overhead)
	switch {
	case err != nil || r.Status == done:
		return r, err
	case r.Status == full:
		return r, ErrFull
	case r.Status == gone:
		return r, ErrGone
	}
	return r, errFailed
}

// Put leaves a letter for a device, in place of any in the same slot.
func (m Mailbox) Put(ctx context.Context, to Device, slot Slot, data []byte) error {
	_, err := m.ask(ctx, request{Verb: put, Other: to, Slot: slot, Data: data})
	return err
}

// Withdraw takes back this device's letters to another in one thread.
func (m Mailbox) Withdraw(ctx context.Context, to Device, thread [8]byte) error {
	_, err := m.ask(ctx, request{Verb: withdraw, Other: to, Slot: Slot{Thread: thread}})
	return err
}

// Now makes [Mailbox.List] return what there is, without waiting.
const Now = -1

// List waits until this device has letters stamped later than after, and
// returns the first of them, oldest first.
func (m Mailbox) List(ctx context.Context, after int64) ([]Letter, error) {
	r, err := m.ask(ctx, request{Verb: list, After: after})
	return r.Letters, err
}

// Get reads a letter to this device.
func (m Mailbox) Get(ctx context.Context, l Letter) ([]byte, error) {
	r, err := m.ask(ctx, request{Verb: get, Other: l.From, Slot: l.Slot})
	return r.Data, err
}

// Remove drops a letter to this device.
func (m Mailbox) Remove(ctx context.Context, l Letter) error {
	_, err := m.ask(ctx, request{Verb: remove, Other: l.From, Slot: l.Slot})
	return err
}
