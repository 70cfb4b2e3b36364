package node

import (
	"context"

	"kith/trust"
)

// AgentTokenRequest names an agent and, to narrow it, packs. The first is where it writes.
type AgentTokenRequest struct {
	Agent string   `json:"agent"`
	Packs []string `json:"packs,omitempty"`
}

// MintAgentToken makes a token with which a program is one agent, and never the person.
func MintAgentToken(_ context.Context, s *Session, req AgentTokenRequest) (Token, error) {
	if err := s.needsPerson("make a token"); err != nil {
		return Token{}, err
	}
	if err := trust.CheckName(req.Agent); err != nil {
		return Token{}, Usage.Errorf("the agent's name: %v; give it with --agent", err)
	}
	record := tokenRecord{Label: "agent " + req.Agent, Created: s.viewer.Now, Agent: req.Agent}
	for _, name := range req.Packs {
		pack, err := s.pack(name)
		if err != nil {
			return Token{}, err
		}
		record.Packs = append(record.Packs, pack.ID.String())
	}
	token, err := saveToken(s.Node, record)
	return Token{ID: tokenHash(token)[:8], Label: record.Label, Created: timeOf(record.Created), Token: token}, err
}

// AgentOf returns the agent that a token was made for.
func (n *Node) AgentOf(token string) (Caller, error) {
	record, err := stored[tokenRecord](n.store, tokenPrefix+tokenHash(token))
	if err != nil {
		return Caller{}, err
	}
	if record == nil || record.Agent == "" {
		return Caller{}, NotFound.Errorf("this is no agent's token, or it was revoked; a person makes one with `kith mcp token --agent NAME`")
	}
	return Caller{Agent: record.Agent, Packs: record.Packs}, nil
}
