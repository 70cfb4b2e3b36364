package web

import (
	"slices"

	"kith/node"
	"kith/trust"
)

func init() {
	page("/packs", showPacks)
	page("/join", func(v *visit) (view, error) { return view{"Join", "packs", "joining", v.field("link")}, nil })
	page("/pack/{id}", showPack)
	act("/packs", func(v *visit) (outcome, error) {
		pack, err := call(v, node.CreatePack, v.field("name"))
		return outcome{Say: "The pack is ready. Invite someone to it.", Go: "pack/" + pack.ID}, err
	})
	act("/trust", does(node.Trust, "Your trust has changed, in this pack.", func(v *visit) node.TrustRequest {
		return node.TrustRequest{Person: v.field("person"), Level: v.field("level"), Pack: v.field("pack")}
	}))
	act("/claims", does(node.SetClaims, "The setting has changed.", func(v *visit) node.ClaimsRequest {
		return node.ClaimsRequest{Pack: v.field("pack"), Open: v.field("claims") == "open"}
	}))
}

// A packView is a pack, and how it stands with the other devices.
type packView struct {
	node.Pack
	Sync    node.PackSync
	Invites []node.Invitation
}

// Personal reports whether the pack is the person's alone.
func (p *packView) Personal() bool { return p.Name == personal }

// Owns reports whether the person is the pack's owner.
func (p *packView) Owns() bool { return !p.Personal() && holds(p.Role, trust.Owner) }

// MayInvite reports whether the person can bring others in.
func (p *packView) MayInvite() bool { return !p.Personal() && holds(p.Role, trust.Admin) }

// DevicesOf returns a member's devices, without this one.
func (p *packView) DevicesOf(m node.Member) []node.Peer {
	return slices.DeleteFunc(slices.Clone(p.Sync.Peers), func(d node.Peer) bool { return d.Fingerprint != m.Fingerprint })
}

func packViews(v *visit) ([]*packView, error) {
	list, err := call(v, node.ListPacks, struct{}{})
	if err != nil {
		return nil, err
	}
	network, err := call(v, node.Peers, "")
	views := make([]*packView, len(list.Packs))
	for i, p := range list.Packs {
		views[i] = &packView{Pack: p}
		if j := slices.IndexFunc(network.Packs, func(s node.PackSync) bool { return s.Name == p.Name }); j >= 0 {
			views[i].Sync = network.Packs[j]
		}
	}
	return views, err
}

func showPacks(v *visit) (view, error) {
	packs, err := packViews(v)
	return view{"Packs", "packs", "packs", packs}, err
}

func showPack(v *visit) (view, error) {
	packs, err := packViews(v)
	if err != nil {
		return view{}, err
	}
	i := slices.IndexFunc(packs, func(p *packView) bool { return p.ID == v.PathValue("id") })
	if i < 0 {
		return view{}, node.NotFound.Errorf("you have no such pack; Packs lists yours")
	}
	pack := packs[i]
	made, err := call(v, node.ListInvites, struct{}{})
	pack.Invites = slices.DeleteFunc(made.Invites, func(in node.Invitation) bool { return in.Pack != pack.Name || in.State != "open" })
	return view{"Pack", "packs", "pack", pack}, err
}
