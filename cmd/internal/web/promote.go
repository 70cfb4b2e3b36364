package web

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"kith/node"
	"kith/ontology"
	"kith/trust"
)

func init() {
	act("/keep", func(v *visit) (outcome, error) { return promoteAsShown(v, personal) })
	act("/share", func(v *visit) (outcome, error) { return promoteAsShown(v, v.field("pack")) })
	act("/promote/form", promoteForm)
	act("/promote", promoteOnTerms)
}

// promoteAsShown is one press on a card, which has shown all that follows from it.
func promoteAsShown(v *visit, pack string) (outcome, error) {
	return promote(v, node.PromoteRequest{IDs: []string{v.field("id")}, Pack: pack, Wisdom: v.field("wisdom") != ""})
}

func promote(v *visit, req node.PromoteRequest) (outcome, error) {
	out, err := call(v, node.Promote, req)
	if err != nil {
		return outcome{}, err
	}
	it := out.Items[0]
	done := outcome{Say: "Shared in " + it.Pack + ".", Go: "item/" + it.ID}
	if it.Pack == personal {
		done.Say = "Kept. All of your agents can recall it."
	}
	return done, nil
}

// atLeast returns the packs in which the person has a rank.
func atLeast(rank trust.Rank, packs []node.Pack) []node.Pack {
	return slices.DeleteFunc(slices.Clone(packs), func(p node.Pack) bool { return !holds(p.Role, rank) })
}

func holds(role string, rank trust.Rank) bool {
	for r := rank; r <= trust.Owner; r++ {
		if r.String() == role {
			return true
		}
	}
	return false
}

func promoteForm(v *visit) (outcome, error) {
	story, err := call(v, node.Why, v.field("id"))
	if err != nil {
		return outcome{}, err
	}
	list, err := call(v, node.ListPacks, struct{}{})
	if err != nil {
		return outcome{}, err
	}
	return showing("promote", map[string]any{
		"Item": &story.Item, "Packs": atLeast(trust.Writer, list.Packs), "Wisdom": story.Item.IsSkill() || story.Item.Tier == ontology.Wisdom.String(),
	})
}

// promoteOnTerms takes the long form. If the preview holds more than the form
// showed, it shows that, and the next press promotes.
func promoteOnTerms(v *visit) (_ outcome, err error) {
	req := node.PromoteRequest{IDs: []string{v.field("id")}, Pack: v.field("pack"), Wisdom: v.field("wisdom") != "", Preview: true}
	if req.Pack == "" {
		return outcome{}, node.Usage.Errorf("choose where it goes")
	}
	if req.Expires, err = v.date("expires"); err != nil {
		return outcome{}, err
	}
	if req.Wisdom && !req.Expires.IsZero() {
		return outcome{}, node.Usage.Errorf("wisdom does not expire; clear one of the two")
	}
	story, err := call(v, node.Why, v.field("id"))
	if err != nil {
		return outcome{}, err
	}
	req.Edit = edits(v, &story.Item)
	preview, err := call(v, node.Promote, req)
	if err != nil {
		return outcome{}, err
	}
	leaving := preview.Items[0]
	if len(leaving.Findings)+len(leaving.Replaces)+len(leaving.Redacted) > 0 {
		seen := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, leaving.Pack, leaving.Text, leaving.Findings, leaving.Replaces, leaving.Redacted)))
		if v.field("seen") != seen {
			return showing("leaving", pair(leaving, seen))
		}
	}
	req.Preview = false
	return promote(v, req)
}

// edits returns what the form changed, or nil, which keeps the item's id.
func edits(v *visit, it *node.Item) *node.Edit {
	changed := func(name, was string) *string {
		now := v.field(name)
		if now == strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(was)) { // as a browser does
			return nil
		}
		return &now
	}
	edit := node.Edit{Text: changed("text", it.Text), Why: changed("why", it.Why), Excerpt: changed("excerpt", it.Excerpt)}
	if edit == (node.Edit{}) {
		return nil
	}
	return &edit
}
