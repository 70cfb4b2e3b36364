package node

import (
	"context"
	"errors"

	"kith/node/replica"
	"kith/ontology"
	"kith/sandbox"
)

func trustTopic(author ontology.PersonID) string { return "trust/" + author.String() }

// trustIn returns how far the person trusts an author in a pack.
func trustIn(v *replica.View, _ ontology.PackID, author ontology.PersonID) sandbox.Level {
	return sandbox.Strictest(v.Choice(trustTopic(author)))
}

// TrustRequest sets how far a person is trusted.
type TrustRequest struct {
	Person  string `json:"person"`
	Level   string `json:"level"`
	Preview bool   `json:"preview,omitempty"`
}

// Trusted says whose level it is.
type Trusted struct {
	Name        string        `json:"name"`
	Fingerprint string        `json:"fingerprint"`
	Level       sandbox.Level `json:"level"`
}

// Trust sets the level for an author. What already waits goes on waiting.
func Trust(_ context.Context, s *Session, req TrustRequest) (Trusted, error) {
	if err := s.needsPerson("change whom you trust"); err != nil {
		return Trusted{}, err
	}
	level, err := sandbox.ParseLevel(req.Level)
	if err != nil {
		return Trusted{}, Usage.Errorf("%v", err)
	}
	m, err := s.person(req.Person)
	if err != nil {
		return Trusted{}, err
	}
	if m.Person == s.view.Me() {
		return Trusted{}, errors.New("that is you; trust levels are for other people")
	}
	out := Trusted{Name: m.Name, Fingerprint: m.Person.Short(), Level: level}
	if req.Preview {
		return out, nil
	}
	return out, s.update(func(tx *replica.Tx) error { return tx.Choose(trustTopic(m.Person), string(level), s.via) })
}
