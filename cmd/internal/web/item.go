package web

import (
	"errors"
	"slices"

	"kith/node"
	"kith/ontology"
)

func init() {
	page("/item/{id}", showItem)
	act("/retract/form", func(v *visit) (outcome, error) { return showing("retract-sheet", v.field("id")) })
	act("/retract", does(node.Retract, "Retracted.", func(v *visit) node.RetractRequest {
		return node.RetractRequest{ID: v.field("id"), Reason: v.field("reason")}
	}))
	act("/feedback", does(node.Feedback, "Noted. It counts in later recalls.", func(v *visit) node.FeedbackRequest {
		return node.FeedbackRequest{ID: v.field("id"), Verdict: v.field("verdict")}
	}))
	opinion := func(v *visit) node.OpinionRequest {
		return node.OpinionRequest{ID: v.field("id"), Reason: v.field("reason"), Pack: v.field("pack")}
	}
	act("/endorse", does(node.Endorse, "Endorsed. The pack's members will see that.", opinion))
	act("/dispute", does(node.Dispute, "Disputed. The pack's members will see why.", opinion))
}

// maxUses bounds how much of an item's use its page counts.
const maxUses = 200

type itemPage struct {
	node.Provenance
	// Card is set while the item waits for a decision.
	Card  *card
	Graph []stage
	// Versions holds the other items that stood in its place, before or after.
	Versions []node.Held
	// These say which acts the node would take.
	Promotes, Retracts, Opines, Rejects, Admits bool
}

func showItem(v *visit) (view, error) {
	story, err := call(v, node.Why, v.PathValue("id"))
	if known, ok := errors.AsType[*node.Error](err); ok && known.Fault == node.NotFound {
		err = node.NotFound.Errorf("this device has no such item; try Search")
	}
	if err != nil {
		return view{}, err
	}
	it := story.Item
	used, err := call(v, node.Audit, node.AuditRequest{Item: it.ID, Limit: maxUses})
	p := itemPage{Provenance: story, Graph: graphOf(&story, &used)}
	if it.Version != "" || len(it.Doubts) > 0 && it.State == ontology.Active { // it waits
		p.Card = cardsOf(v, it)[0]
	} else {
		p.Promotes = slices.Contains([]ontology.State{ontology.Active, ontology.Expired, ontology.Rejected}, it.State) &&
			would(v, node.Promote, node.PromoteRequest{IDs: []string{it.ID}, Pack: personal, Wisdom: true, Preview: true})
		p.Admits = it.State == ontology.Rejected && it.Fingerprint != ""
		p.Rejects = it.State == ontology.Active && it.Fingerprint != ""
	}
	if all, err := call(v, node.History, node.HistoryRequest{ID: it.ID}); err == nil {
		p.Versions = slices.DeleteFunc(all.Items, func(h node.Held) bool { return h.ID == it.ID })
	}
	p.Retracts = would(v, node.Retract, node.RetractRequest{ID: it.ID, Reason: "-", Preview: true})
	p.Opines = would(v, node.Endorse, node.OpinionRequest{ID: it.ID, Preview: true})
	return view{"Item " + it.ID[:8], "", "item", &p}, err
}

// would reports whether the node takes a preview, which is how the page learns what to offer.
func would[In, Out any](v *visit, use useCase[In, Out], preview In) bool {
	_, err := call(v, use, preview)
	return err == nil
}
