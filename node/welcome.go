package node

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/node/replica"
	"kith/ontology"
	"kith/sync/mesh"
	"kith/trust"
)

const (
	inviteProtocol   = "/kith/invite/1"
	maxInviteMessage = 16 << 10
)

// A knock is what the holder of a link sends. Without a certificate it only
// asks what the link is for, and does not use it up.
type knock struct {
	Secret [16]byte    `cbor:"1,keyasint"`
	Cert   *trust.Cert `cbor:"2,keyasint,omitempty"`
}

// A welcome answers a knock. With a refusal it holds nothing else.
type welcome struct {
	Refusal refusal     `cbor:"1,keyasint,omitempty"`
	Inviter *trust.Cert `cbor:"2,keyasint,omitempty"`
	Name    string      `cbor:"3,keyasint,omitempty"` // the pack's
	Rank    trust.Rank  `cbor:"4,keyasint,omitempty"`
}

// A refusal travels as a number, so that the joiner reads no text of a stranger's.
type refusal uint8

const (
	refusedUnknown refusal = iota + 1
	refusedExpired
	refusedUsed
	refusedCancelled
	refusedRemoved
	refusedFull
	refusedRank
	refusedCert
	refusedFault
)

func (r refusal) Error() string {
	switch r {
	case refusedUnknown:
		return "the inviter's device does not know this link; ask for a new one"
	case refusedExpired:
		return "the link has expired; ask for a new one"
	case refusedUsed:
		return "the link was already used by another device; ask for a new one, and tell the inviter if that was not you"
	case refusedCancelled:
		return "the link was cancelled; ask for a new one"
	case refusedRemoved:
		return "you left the pack or were removed, and this link does not undo that; ask the pack's owner for a new one"
	case refusedFull:
		return "the pack has as many devices as it may; ask its owner to make room, and use the link again"
	case refusedRank:
		return "the inviter may no longer let you in; ask the pack's owner for a link"
	case refusedCert:
		return "the inviter does not accept this device's certificate; if it was revoked, join from another device"
	}
	return "the inviter's device could not record the join; try again, with the same link"
}

// answerInvite is all that a stranger can ask of this node.
func (n *Node) answerInvite(_ context.Context, from peer.ID, k knock) (w welcome) {
	key := invitePrefix + inviteKey(k.Secret)
	device, ok := mesh.Device(from)
	// A guess costs one read, and never the writers' lock.
	if known, err := n.store.Get(key); !ok || known == nil && err == nil {
		return welcome{Refusal: refusedUnknown}
	}
	if k.Cert != nil && (k.Cert.Verify() != nil || k.Cert.Device() != device) {
		return welcome{Refusal: refusedCert}
	}
	err := n.replica.Update(func(tx *replica.Tx) error {
		var r inviteRecord
		value, err := tx.Store.Get(key)
		if err = errors.Join(err, ontology.Decode(value, &r)); err != nil {
			return err
		}
		if r.Pack == tx.Personal() { // a device link
			return refusedUnknown
		}
		if err := r.serves(device, n.now()); err != nil {
			return err
		}
		w = welcome{Inviter: &tx.Identity.Cert, Name: tx.Pack(r.Pack).Roster().Name(), Rank: r.Rank}
		if k.Cert == nil {
			return nil
		}
		if err := letIn(tx, &r, k.Cert); err != nil {
			return err
		}
		r.Device, r.Person, r.Name = device, k.Cert.Person, k.Cert.Name
		tx.Store.Put(key, ontology.Encode(&r))
		return nil
	})
	if refused, ok := errors.AsType[refusal](err); ok {
		return welcome{Refusal: refused}
	} else if err != nil {
		slog.Error("answering an invite", "error", err)
		return welcome{Refusal: refusedFault}
	}
	return w
}

// serves reports why a link is of no use to a key.
func (r *inviteRecord) serves(device ontology.DeviceID, now time.Time) error {
	switch {
	case r.Cancelled:
		return refusedCancelled
	case !r.Device.IsZero() && r.Device != device:
		return refusedUsed
	case r.Expires <= now.UnixMilli():
		return refusedExpired
	}
	return nil
}

// letIn grants what an invite promised, unless the person already has it.
func letIn(tx *replica.Tx, r *inviteRecord, cert *trust.Cert) error {
	roster, retry := tx.Pack(r.Pack).Roster(), !r.Device.IsZero()
	switch rank := roster.Rank(cert.Person); {
	case roster.Revokes(cert):
		return refusedCert
	case retry && (rank == 0 || cert.Person != r.Person), rank < r.Rank && !retry && roster.RemovedSince(cert.Person, r.Known):
		return refusedRemoved
	case retry, rank >= r.Rank:
		return nil
	case rank == 0 && len(roster.Devices()) >= trust.MaxPackDevices:
		return refusedFull
	}
	_, err := tx.Write(r.Pack, trust.KindGrant, trust.Change{Certs: []trust.Cert{*cert}, Rank: r.Rank, Via: r.Via})
	if errors.Is(err, trust.ErrRank) || errors.Is(err, trust.ErrStranger) || errors.Is(err, trust.ErrRevoked) {
		return refusedRank
	}
	return err
}
