package node

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/node/people"
	"kith/node/replica"
	"kith/ontology"
	"kith/sync/mesh"
	"kith/trust"
)

const (
	linkProtocol = "/kith/device/1"
	// deviceLinkLife is short, since whoever uses the link becomes the person.
	deviceLinkLife = time.Hour
)

// A linkRequest is what the holder of a device link sends. Unless Take is set,
// it only asks whose link it is.
type linkRequest struct {
	Secret [16]byte `cbor:"1,keyasint"`
	Take   bool     `cbor:"2,keyasint,omitempty"`
}

// A linkAnswer holds a voucher once the link has been used by the key that asks.
type linkAnswer struct {
	Refusal refusal        `cbor:"1,keyasint,omitempty"`
	Main    *trust.Cert    `cbor:"2,keyasint,omitempty"`
	Voucher *trust.Voucher `cbor:"3,keyasint,omitempty"`
}

// LinkDevice makes a link by which one more device becomes the person's.
func LinkDevice(_ context.Context, s *Session, preview bool) (Invitation, error) {
	if err := s.needsPerson("link a device"); err != nil {
		return Invitation{}, err
	}
	if err := people.MayLink(s.view); err != nil || preview {
		return Invitation{}, err
	}
	record := inviteRecord{Pack: s.view.Personal(), Rank: trust.Owner, Expires: s.viewer.Now + deviceLinkLife.Milliseconds()}
	link, err := s.issueInvite(&record)
	if err != nil {
		return Invitation{}, err
	}
	// This device can be reached through the relay of any of its packs.
	for _, p := range s.view.Packs() {
		if relays := p.Roster().Relays(); len(link.Relays) == 0 {
			link.Relays = slices.Clone(relays)
		}
	}
	link.LinksDevice = true
	out := s.showInvite(&record)
	out.Link, out.Relayed = link.Link(), len(link.Relays) > 0 || s.network.config.Mode == mesh.Public
	return out, nil
}

// answerLink certifies the key of whoever shows a device link.
func (n *Node) answerLink(_ context.Context, from peer.ID, req linkRequest) (a linkAnswer) {
	key := invitePrefix + inviteKey(req.Secret)
	device, ok := mesh.Device(from)
	// A guess costs one read, and never the writers' lock.
	if known, err := n.store.Get(key); !ok || known == nil && err == nil {
		return linkAnswer{Refusal: refusedUnknown}
	}
	err := n.replica.Update(func(tx *replica.Tx) error {
		var r inviteRecord
		value, err := tx.Store.Get(key)
		if err = errors.Join(err, ontology.Decode(value, &r)); err != nil {
			return err
		}
		if r.Pack != tx.Personal() { // an invite to a pack must not make a device
			return refusedUnknown
		}
		if err := r.serves(device, n.now()); err != nil {
			return err
		}
		a.Main = &tx.Identity.Cert
		voucher := tx.Identity.Vouch(device)
		switch {
		case r.Device != device && !req.Take:
			return nil
		case people.Revoked(tx.View, &trust.Cert{Chain: voucher.Chain}):
			return refusedCert
		case r.Device == device:
		case people.MayLink(tx.View) != nil:
			return refusedCancelled
		default:
			r.Device, r.Person, r.Name = device, tx.Me(), "device "+ontology.DeviceID(device).Short()[:8]
			tx.Store.Put(key, ontology.Encode(&r))
			err = people.Link(tx, device, r.Via)
		}
		a.Voucher = &voucher
		return err
	})
	if refused, ok := errors.AsType[refusal](err); ok {
		return linkAnswer{Refusal: refused}
	} else if err != nil {
		slog.Error("answering a device link", "error", err)
		return linkAnswer{Refusal: refusedFault}
	}
	return a
}
