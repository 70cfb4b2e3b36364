package node

import (
	"context"

	"kith/node/recall"
)

// RehearseRequest asks what a recall would return.
type RehearseRequest struct {
	RecallRequest
	// Agent is whose recall it would be. If empty, it is the person's.
	Agent string `json:"agent,omitempty"`
}

// Rehearse answers a recall for a person to look at. It counts as nobody's use,
// and an agent's own next answer is unchanged by it.
func Rehearse(ctx context.Context, s *Session, req RehearseRequest) (Recalled, error) {
	err := s.needsPerson("search as someone else")
	if err == nil {
		err = req.check()
	}
	if err == nil && req.Agent != "" {
		s, err = s.Session(Caller{Agent: req.Agent})
	}
	if err != nil {
		return Recalled{}, err
	}
	sc, err := s.scope(req.Filters)
	if err != nil {
		return Recalled{}, err
	}
	out, err := s.answer(ctx, sc, req.RecallRequest, recall.Fused)
	if err != nil || req.Agent == "" {
		return out, err
	}
	// The agent's budget applies, but the explanation is not the agent's to pay for.
	signals := map[string][]recall.Part{}
	for i := range out.Results {
		signals[out.Results[i].ID], out.Results[i].Signals = out.Results[i].Signals, nil
	}
	out.fit(req.budget(), req.Query)
	for i := range out.Results {
		out.Results[i].Signals = signals[out.Results[i].ID]
	}
	return out, nil
}
