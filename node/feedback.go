package node

import (
	"context"
	"slices"
	"strings"

	"kith/node/replica"
	"kith/node/usage"
	"kith/ontology"
)

// FeedbackRequest judges an item, a recall, or an item as an answer in a recall.
type FeedbackRequest struct {
	// Verdict is helpful, unhelpful or wrong.
	Verdict  string `json:"verdict"`
	ID       string `json:"id,omitempty"`
	RecallID string `json:"recall_id,omitempty"`
	// Reason tells the person what is wrong.
	Reason string `json:"reason,omitempty"`
}

// Credited says what feedback or an outcome came to.
type Credited struct {
	// Credited counts the votes.
	Credited int `json:"credited"`
	// Doubted is the item that now waits in the person's inbox.
	Doubted string `json:"doubted,omitempty"`
	Lesson  *Item  `json:"lesson,omitempty"`
}

// Feedback records a vote, which reorders later recalls of similar queries.
// "Wrong" also asks the person to look at the item again.
func Feedback(_ context.Context, s *Session, req FeedbackRequest) (out Credited, err error) {
	verdict := ontology.Verdict(strings.ToLower(strings.TrimSpace(req.Verdict)))
	switch {
	case verdict != ontology.Helped && verdict != ontology.DidNotHelp && verdict != ontology.Misled:
		return out, Usage.Errorf("the verdict is helpful, unhelpful or wrong, not %q", req.Verdict)
	case req.ID == "" && req.RecallID == "":
		return out, Usage.Errorf("give the id of an item, the id of a recall, or both")
	}
	r, targets, err := s.judged(req)
	if err != nil || len(targets) == 0 {
		return out, err
	}
	err = s.update(func(tx *replica.Tx) error {
		if out.Credited, err = s.vote(tx, &r, verdict, targets); err != nil || verdict != ontology.Misled {
			return err
		}
		f, err := s.find(targets[0].Item)
		if err != nil || f.sight < ontology.Recallable || f.Tier < ontology.Claim || f.Standing.Kind.Working() {
			return err
		}
		out.Doubted = f.ID.Short()
		err = s.doubt(tx, f, ontology.Wrong, ontology.ID{}, req.Reason)
		return err
	})
	return out, err
}

// judged returns the recall that feedback is about, if there is one, and the items that it falls on.
func (s *Session) judged(req FeedbackRequest) (r usage.Recall, targets []ontology.Target, err error) {
	if req.RecallID != "" {
		if r, err = s.recalled(req.RecallID); err != nil || req.ID == "" {
			return r, byRank(&r), err
		}
	}
	f, err := s.votable(req.ID)
	if err != nil {
		return r, nil, err
	}
	if req.RecallID == "" {
		for _, latest := range s.learned.used.Find(1, func(r *usage.Recall) bool { return r.Agent == s.viewer.Agent && slices.Contains(r.Items, f.ID) }) {
			r = latest
		}
	}
	return r, []ontology.Target{{Item: f.ID, Share: 100}}, nil
}

func (s *Session) votable(typed string) (found, error) {
	f, err := s.item(typed)
	if err == nil && f.sight < ontology.Recallable {
		err = Stale.Errorf("item %s is not in recall, so it takes no feedback; `kith why %[1]s` says why", f.ID.Short())
	}
	return f, err
}

// byRank spreads a verdict on a whole recall over its first results, since the first was likeliest used.
func byRank(r *usage.Recall) (targets []ontology.Target) {
	for i, id := range r.Items[:min(r.Ranked, 5)] {
		targets = append(targets, ontology.Target{Item: id, Share: uint8(80 / (i + 1))})
	}
	return targets
}

// recalled finds a recall by its id. A script in a shell may report on an
// agent's, whose id it can only have been given.
func (s *Session) recalled(id string) (usage.Recall, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	anyones := s.isPerson() || s.viewer.Agent == ShellAgent
	if recent := s.learned.used.Find(1, func(r *usage.Recall) bool { return r.ID == id && (anyones || r.Agent == s.viewer.Agent) }); len(recent) > 0 {
		return recent[0], nil
	}
	// The audit has older ones, without their queries.
	r := usage.Recall{ID: id}
	served, err := s.recalledItems(id)
	for _, short := range served {
		if f, err := s.item(short); err == nil {
			r.Items = append(r.Items, f.ID)
		}
	}
	r.Ranked = len(r.Items)
	return r, err
}

// queryRef marks the notes that hold a query.
const queryRef = "query"

// vote writes feedback where the person's devices find it. The query is prose,
// so it goes in a note, which can be erased.
func (s *Session) vote(tx *replica.Tx, r *usage.Recall, verdict ontology.Verdict, targets []ontology.Target) (int, error) {
	act := ontology.Act{Targets: targets, Verdict: verdict, Agent: s.viewer.Agent, Via: s.via}
	for i := 0; verdict == ontology.Helped && i < len(targets); i++ {
		rec, err := tx.Record(targets[i].Item)
		if err == nil {
			err = s.lift(tx, rec.ID, rec.Marks(ontology.Fade, tx.Me())) // it is of use after all
		}
		if err != nil {
			return 0, err
		}
	}
	if strings.TrimSpace(r.Query) == "" {
		return len(targets), tx.Act(tx.Personal(), ontology.Feedback, act)
	}
	// One recall has one note, however often it is judged.
	salt := s.saltFor("query", tx.Personal(), &ontology.Item{Ref: r.ID})
	note, err := s.author(ontology.Item{Salt: salt, Text: r.Query, Ref: queryRef, Evidence: r.Items[:min(r.Ranked, 10)]})
	if err != nil {
		return 0, err
	}
	act.Note = note.ID
	return len(targets), tx.Act(tx.Personal(), ontology.Feedback, act, note)
}

// noteOf makes the body that holds a reason, or none for an empty one.
func (s *Session) noteOf(reason string) (ontology.ID, []ontology.Body, error) {
	if reason = strings.TrimSpace(reason); reason == "" {
		return ontology.ID{}, nil, nil
	}
	note, err := s.author(ontology.Item{Text: reason})
	return note.ID, []ontology.Body{note}, err
}
