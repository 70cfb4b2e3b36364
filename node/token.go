package node

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"kith/ontology"
	"kith/trust"
)

// tokenPrefix holds each token's hash, so that a copy of the store gives none away.
const tokenPrefix = "/token/"

// A Token stands in for the person, in scripts that they set up.
type Token struct {
	ID      string    `json:"id"`
	Label   string    `json:"label"`
	Created time.Time `json:"created"`
	// Token is the secret. It is shown once.
	Token string `json:"token,omitempty"`
}

type tokenRecord struct {
	Label   string `cbor:"1,keyasint"`
	Created int64  `cbor:"2,keyasint"`
	// Agent is set if the token stands for an agent, with these Packs, and not for the person.
	Agent string   `cbor:"3,keyasint,omitempty"`
	Packs []string `cbor:"4,keyasint,omitempty"`
}

func tokenHash(token string) string {
	return fmt.Sprintf("%x", ontology.Digest("kith token v1", []byte(strings.TrimSpace(token))))
}

func mintToken(n *Node, label string) (string, error) {
	return saveToken(n, tokenRecord{Label: label, Created: n.now().UnixMilli()})
}

func saveToken(n *Node, record tokenRecord) (string, error) {
	token := "kith_token_" + rand.Text()
	return token, n.store.Put(tokenPrefix+tokenHash(token), ontology.Encode(record))
}

func checkToken(n *Node, token string) error {
	known, err := stored[tokenRecord](n.store, tokenPrefix+tokenHash(token))
	if err == nil && known != nil && known.Agent != "" {
		return NeedsPerson.Errorf("KITH_TOKEN holds an agent's token, which works only for MCP over HTTP; unset it")
	}
	if err == nil && known == nil {
		return NeedsPerson.Errorf("KITH_TOKEN is not a token of this home, or was revoked; unset it, or make another with `kith token`")
	}
	return err
}

// MintToken makes a token with a label.
func MintToken(_ context.Context, s *Session, label string) (Token, error) {
	if err := s.needsPerson("make a token"); err != nil {
		return Token{}, err
	}
	if err := trust.CheckName(label); err != nil {
		return Token{}, Usage.Errorf("the token's label: %v", err)
	}
	token, err := mintToken(s.Node, label)
	return Token{ID: tokenHash(token)[:8], Label: label, Created: timeOf(s.viewer.Now), Token: token}, err
}

// Tokens lists tokens, without their secrets.
type Tokens struct {
	Tokens []Token `json:"tokens"`
}

// ListTokens returns the tokens that work.
func ListTokens(_ context.Context, s *Session, _ struct{}) (Tokens, error) {
	list := Tokens{Tokens: []Token{}}
	if err := s.needsPerson("list tokens"); err != nil {
		return list, err
	}
	err := s.store.Scan(tokenPrefix, func(hash, value []byte) error {
		var r tokenRecord
		err := ontology.Decode(value, &r)
		list.Tokens = append(list.Tokens, Token{ID: string(hash[:8]), Label: r.Label, Created: timeOf(r.Created)})
		return err
	})
	return list, err
}

// RevokeToken ends the token with an id from [ListTokens].
func RevokeToken(_ context.Context, s *Session, id string) (Token, error) {
	if err := s.needsPerson("revoke a token"); err != nil {
		return Token{}, err
	}
	var hashes []string
	err := s.store.Scan(tokenPrefix+id, func(rest, _ []byte) error {
		hashes = append(hashes, id+string(rest))
		return nil
	})
	if err != nil {
		return Token{}, err
	}
	hash, err := one("token", id, hashes, func(h string) string { return h[:8] }, "see `kith token list`")
	if err != nil {
		return Token{}, err
	}
	return Token{ID: hash[:8]}, s.store.Put(tokenPrefix+hash, nil)
}
