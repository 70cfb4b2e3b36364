package node

import (
	"context"
	"fmt"

	"kith/node/replica"
	"kith/sync/mesh"
	"kith/trust"
)

// RelaysRequest names all of a pack's relays. With none, the pack uses none.
type RelaysRequest struct {
	Pack  string   `json:"pack"`
	Links []string `json:"links"`
}

// Relays says where a pack's relays are.
type Relays struct {
	Pack   string   `json:"pack"`
	Relays []string `json:"relays"`
}

// SetRelays records a pack's relays for all of its members, once each has answered.
func SetRelays(ctx context.Context, s *Session, req RelaysRequest) (Relays, error) {
	out := Relays{Relays: []string{}}
	if err := s.needsPerson("set a pack's relays"); err != nil {
		return out, err
	}
	pack, err := s.pack(req.Pack)
	if err != nil {
		return out, err
	}
	if out.Pack = s.view.PackName(pack.ID); pack.Roster().Rank(s.view.Me()) != trust.Owner {
		return out, fmt.Errorf("only the owner of %s sets its relays; send them the relay's link", out.Pack)
	}
	if len(req.Links) > trust.MaxRelays {
		return out, Usage.Errorf("a pack may have %d relays, not %d", trust.MaxRelays, len(req.Links))
	}
	change := trust.Change{Via: s.via}
	for _, link := range req.Links {
		relay, err := mesh.ParseRelay(link)
		if err != nil {
			return out, err
		}
		net, err := s.network.up()
		if err != nil {
			return out, err
		}
		if err := net.mesh.CheckRelay(ctx, relay); err != nil {
			return out, fmt.Errorf("the relay at %v cannot be used: %w; see that `kith relay` runs there with its port open, and that --host names it", relay, err)
		}
		change.Relays, out.Relays = append(change.Relays, relay.Link()), append(out.Relays, relay.String())
	}
	return out, s.update(func(tx *replica.Tx) error {
		_, err := tx.Write(pack.ID, trust.KindRelays, change)
		return err
	})
}
