package node

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"kith/node/replica"
	"kith/ontology"
)

// RememberRequest states a claim.
type RememberRequest struct {
	Text     string   `json:"text"`
	Why      string   `json:"why,omitempty"`
	Pack     string   `json:"pack,omitempty"`
	Key      string   `json:"key,omitempty"`
	Kind     string   `json:"kind,omitempty"`
	Thread   string   `json:"thread,omitempty"`
	Priority string   `json:"priority,omitempty"`
	Evidence []string `json:"evidence,omitempty"`
	// Relations are each "subject | verb | object".
	Relations []string  `json:"relations,omitempty"`
	From      time.Time `json:"from,omitzero"`
	Until     time.Time `json:"until,omitzero"`
}

// Remember records a claim of the caller's. It reaches nobody else until a person promotes it.
func Remember(_ context.Context, s *Session, req RememberRequest) (Item, error) {
	pack, err := s.packToWrite(req.Pack)
	if err != nil {
		return Item{}, err
	}
	kind, err := ontology.ParseKind(cmp.Or(req.Kind, string(ontology.Fact)))
	if err != nil {
		return Item{}, Usage.Errorf("%v", err)
	}
	priority, ok := priorities[strings.ToLower(req.Priority)]
	if !ok {
		return Item{}, Usage.Errorf("a priority is high, normal or low, not %q", req.Priority)
	}
	it := ontology.Item{
		Text: strings.TrimSpace(req.Text), Why: strings.TrimSpace(req.Why), Key: strings.TrimSpace(req.Key), Kind: kind, Priority: priority,
		Thread: req.Thread, From: millis(req.From), Until: millis(req.Until), At: s.viewer.Now, Agent: s.viewer.Agent,
	}
	for _, typed := range req.Relations {
		relation, err := ontology.ParseRelation(typed)
		if err != nil {
			return Item{}, Usage.Errorf("%v", err)
		}
		it.Relations = append(it.Relations, relation)
	}
	evidence, err := s.items(req.Evidence)
	if err != nil {
		return Item{}, err
	}
	for _, e := range evidence {
		it.Evidence = append(it.Evidence, e.ID)
	}
	body, err := s.author(it)
	if err != nil {
		return Item{}, err
	}
	if err := s.checkRule(&body.Item); err != nil {
		return Item{}, err
	}
	if echo, err := s.echoed(&body.Item, pack.ID, req.Pack != ""); err != nil {
		return Item{}, err
	} else if echo != nil {
		shown, err := s.showIn(echo.ID, echo.Pack)
		shown.Known = true
		return shown, err
	}
	err = s.update(func(tx *replica.Tx) error {
		// A claim replaces only its own agent's claims, never what a person approved.
		replaces, err := s.keyed(body.Key, pack.ID, func(st *ontology.Standing) bool {
			return st.Tier == ontology.Claim && (st.Agent == s.viewer.Agent || st.Kind.Working() && kind.Working())
		})
		if err != nil {
			return err
		}
		return s.claim(tx, pack.ID, []ontology.Target{{Item: body.ID, Replaces: replaces}}, body)
	})
	if err != nil {
		return Item{}, err
	}
	shown, err := s.showIn(body.ID, pack.ID)
	shown.Redacted, shown.Pack = s.redacted, s.view.PackName(pack.ID)
	return shown, err
}

// author makes an item the person's own, without its secrets. Every text that
// is stored comes through here. An item with no salt gets a random one.
func (s *Session) author(it ontology.Item) (ontology.Body, error) {
	it.Author = s.view.Me()
	s.redact(&it)
	if it.Salt == [16]byte{} {
		rand.Read(it.Salt[:])
	}
	return it.Body()
}

// claim writes the caller's claims where only the person's devices read them.
func (s *Session) claim(tx *replica.Tx, pack ontology.PackID, targets []ontology.Target, bodies ...ontology.Body) error {
	act := ontology.Act{Targets: targets, Pack: pack, Tier: ontology.Claim, Agent: s.viewer.Agent, Via: s.via}
	return tx.Act(tx.Personal(), ontology.Assert, act, bodies...)
}

// keyed returns the current items in a pack that have a key, and that keep holds for.
func (s *Session) keyed(key string, pack ontology.PackID, keep func(*ontology.Standing) bool) ([]ontology.ID, error) {
	if key == "" {
		return nil, nil
	}
	ids, err := s.view.Keyed(key)
	if err != nil {
		return nil, err
	}
	var current []ontology.ID
	for _, id := range ids {
		rec, err := s.view.Record(id)
		if err != nil {
			return nil, err
		}
		if st := rec.In(pack); st != nil && st.State == ontology.Active && keep(st) && len(current) < ontology.MaxReplaces {
			current = append(current, id)
		}
	}
	return current, nil
}
