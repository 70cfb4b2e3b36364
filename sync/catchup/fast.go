package catchup

import (
	"errors"
	"slices"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/ledger"
	"kith/sync/gossip"
	"kith/trust"
)

// recipientSize is what each device adds to an envelope, rounded up.
const recipientSize = 1600

var errTooLarge = errors.New("too large to gossip")

// publish gossips entries that this device wrote. Whoever gossip cannot reach
// is prompted at once to ask for them.
func (p *pack) publish(entries []*ledger.Entry) {
	links := p.connected()
	if len(links) == 0 {
		return
	}
	var to []trust.Cert
	for _, l := range p.allLinks() {
		if p.admits(l.cert()) { // links lag the roster by a moment, and a removal must not
			to = append(to, *l.cert())
		}
	}
	reached := p.topic.Listeners()
	err := p.s.replica.Bundle(p.id, entries, func(b ledger.Bundle) error {
		if len(reached) == 0 || b.Size()+recipientSize*len(to) > gossip.MaxEnvelope {
			return errTooLarge
		}
		envelope, err := trust.Seal(to, b.Encode())
		if err != nil {
			return err
		}
		return p.topic.Publish(p.s.ctx, envelope)
	})
	for _, l := range links {
		if err != nil || !slices.Contains(reached, l.peer) {
			l.due.raise()
		}
	}
}

// A listener takes a pack's gossip.
type listener struct{ p *pack }

func (g listener) IsMember(id peer.ID) bool { return g.p.link(id) != nil }

func (g listener) Check(from peer.ID, envelope []byte) (delivery, bool) {
	l := g.p.link(from)
	if l == nil || l.waste.Tokens() < 0 {
		return delivery{}, false
	}
	d := l.open(envelope)
	if d.err != nil || len(d.Refused) > 0 {
		// Its author may not have heard of this device. The sender, who has, can say what it held.
		l.charge(100 + len(d.Entries) + len(d.Refused))
		l.due.raise()
		return d, false
	}
	return d, true
}

func (g listener) Deliver(from peer.ID, d delivery) {
	if l := g.p.link(from); l != nil {
		if receipt, _, err := l.ingest(d); err != nil || receipt.Behind {
			l.due.raise()
		}
	}
}
