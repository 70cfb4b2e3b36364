package node

import (
	"context"
	"errors"
	"strings"
	"time"

	"kith/node/people"
	"kith/node/replica"
	"kith/trust"
)

// recovered returns a main device that outranks those of a known count. Its
// keys are new, since the old ones may be what was stolen.
func recovered(typed, name string, known uint64, now time.Time) (*trust.Identity, error) {
	code, err := trust.ParseRecovery(typed)
	if err != nil {
		return nil, err
	}
	keys, err := trust.NewKeys()
	if err != nil {
		return nil, err
	}
	return keys.Accept(code.Vouch(keys.Device(), name, people.NextCount(known, now)), deviceLabel())
}

var errOthersCode = errors.New("that is another person's recovery code; check that it is the one for this fingerprint")

// Recover makes this home the person's main device. It revokes nothing: a
// cut-off keeps only what is here, so this device must catch up first.
func Recover(_ context.Context, s *Session, code string) (Devices, error) {
	if err := s.needsPerson("use the recovery code"); err != nil {
		return Devices{}, err
	}
	err := s.update(func(tx *replica.Tx) error {
		next, err := recovered(code, tx.Identity.Cert.Name, people.Count(tx.View), s.now())
		if err != nil {
			return err
		}
		if next.Person() != tx.Me() {
			return errOthersCode
		}
		return s.rekey(tx, next, (*replica.Tx).Rekey)
	})
	if err != nil {
		return Devices{}, err
	}
	return s.devices()
}

// InitRecovered makes a new home the main device of the person whose code it is.
func InitRecovered(home Home, name, code string, withToken bool) (Created, error) {
	id, err := recovered(code, strings.TrimSpace(name), 0, time.Now())
	if err != nil {
		return Created{}, err
	}
	return create(home, id, withToken)
}
