package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// OpinionRequest says what the person thinks of another member's item.
type OpinionRequest struct {
	ID string `json:"id"`
	// Reason goes to the pack's members, but never to their agents.
	Reason  string `json:"reason,omitempty"`
	Pack    string `json:"pack,omitempty"`
	Preview bool   `json:"preview,omitempty"`
}

// Endorse tells a pack's members that the person holds an item to be right. It admits nothing, here or there.
func Endorse(_ context.Context, s *Session, req OpinionRequest) (Item, error) {
	return opine(s, ontology.Endorse, req)
}

// Dispute tells a pack's members that the person holds an item to be wrong.
// Where it has not been admitted yet, it then waits for a person.
func Dispute(_ context.Context, s *Session, req OpinionRequest) (Item, error) {
	if strings.TrimSpace(req.Reason) == "" {
		return Item{}, Usage.Errorf("say why with --reason; the pack's members see it")
	}
	return opine(s, ontology.Dispute, req)
}

func opine(s *Session, action ontology.Action, req OpinionRequest) (Item, error) {
	if err := s.needsPerson(string(action) + " an item"); err != nil {
		return Item{}, err
	}
	if err := s.narrow(req.Pack); err != nil {
		return Item{}, err
	}
	act := ontology.Act{Via: s.via}
	var notes []ontology.Body
	if reason := strings.TrimSpace(req.Reason); reason != "" {
		note, err := s.author(ontology.Item{Text: reason})
		if err != nil {
			return Item{}, err
		}
		act.Note, notes = note.ID, append(notes, note)
	}
	var f found
	err := s.update(func(tx *replica.Tx) (err error) {
		if f, err = s.item(req.ID); err != nil {
			return err
		}
		if err := checkOpinion(s, f, action); err != nil || req.Preview {
			return err
		}
		target := ontology.Target{Item: f.ID}
		for _, earlier := range f.Opinions(f.Pack) {
			if earlier.By == tx.Me() {
				target.After = append(target.After, earlier.Entry)
			}
		}
		act.Targets = []ontology.Target{target}
		return tx.Act(f.Pack, action, act, notes...)
	})
	if err != nil {
		return Item{}, err
	}
	it, err := s.showIn(f.ID, f.Pack)
	it.Redacted = s.redacted
	return it, err
}

func checkOpinion(s *Session, f found, action ontology.Action) error {
	switch rank := s.view.Pack(f.Pack).Roster().Rank(s.view.Me()); {
	case f.Author == s.view.Me():
		return fmt.Errorf("item %s is your own; to take it back, use `kith retract`", f.ID.Short())
	case f.Missing:
		return fmt.Errorf("the text of item %s has not arrived yet; try again once its pack is in sync", f.ID.Short())
	case slices.Contains([]ontology.State{ontology.Retracted, ontology.Forgotten, ontology.Void}, f.State):
		return Stale.Errorf("item %s is %s, so there is nothing to %s", f.ID.Short(), f.State, action)
	case rank < trust.Writer:
		return fmt.Errorf("you are a %s in %s, so you cannot %s there; to decide for yourself, use `kith admit` or `kith reject`", rank, s.view.PackName(f.Pack), action)
	}
	return nil
}

// opinions returns the standing opinions of the members who are not blocked.
func (s *Session) opinions(rec *replica.Record, pack ontology.PackID) []*ontology.Event {
	return slices.DeleteFunc(rec.Opinions(pack), func(e *ontology.Event) bool { return s.viewer.Blocked(pack, e.By) })
}
