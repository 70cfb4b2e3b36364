package node

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"kith/ontology"
)

var priorities = map[string]ontology.Priority{"": ontology.Normal, "normal": ontology.Normal, "low": ontology.Low, "high": ontology.High}

func priorityName(p ontology.Priority) string {
	switch {
	case p < ontology.Normal:
		return "low"
	case p > ontology.Normal:
		return "high"
	default:
		return ""
	}
}

// TaskRequest defers a piece of work.
type TaskRequest struct {
	Text string `json:"text"`
	Why  string `json:"why,omitempty"`
	// Priority is high, normal or low.
	Priority string `json:"priority,omitempty"`
	Thread   string `json:"thread,omitempty"`
	Pack     string `json:"pack,omitempty"`
	// From is when it can begin. Until then it comes last.
	From time.Time `json:"from,omitzero"`
}

// AddTask records a task, which all of the person's agents in its pack see.
func AddTask(ctx context.Context, s *Session, req TaskRequest) (Item, error) {
	return Remember(ctx, s, RememberRequest{
		Kind: string(ontology.Task), Text: req.Text, Why: req.Why, Priority: req.Priority, Thread: req.Thread, Pack: req.Pack, From: req.From,
	})
}

// Tasks lists the open tasks. The first is what is next.
func Tasks(ctx context.Context, s *Session, req WorkRequest) (Listed, error) {
	return s.list(ctx, s.tasks(), req)
}

func (s *Session) tasks() ranking {
	return ranking{
		holds: func(st *ontology.Standing) bool { return st.Kind == ontology.Task },
		rank: func(_ ontology.ID, st *ontology.Standing, _ int) float32 {
			if st.From > s.viewer.Now {
				return float32(st.Priority) - 10
			}
			return float32(st.Priority)
		},
		order: oldestFirst,
	}
}

// DoneRequest ends a task, or a hand-over note.
type DoneRequest struct {
	ID   string `json:"id"`
	Note string `json:"note,omitempty"`
}

// CloseTask takes a task off the list. Any of the person's agents may, since
// whoever resumes the work finishes it. One that was promoted needs a person to retract it.
func CloseTask(ctx context.Context, s *Session, req DoneRequest) (Items, error) {
	f, err := s.item(req.ID)
	switch {
	case err != nil:
		return Items{}, err
	case f.sight < ontology.Recallable:
		return Items{}, Stale.Errorf("item %s is not an open task; `kith task list` shows those", f.ID.Short())
	case !f.Standing.Kind.Working():
		return Items{}, fmt.Errorf("item %s is not a task; `kith task list` shows those", f.ID.Short())
	case f.Tier != ontology.Claim:
		return Items{}, PersonNeeded("close a task that was shared, with `kith retract`")
	}
	return Withdraw(ctx, s, RetractRequest{ID: f.ID.String(), Reason: cmp.Or(strings.TrimSpace(req.Note), "done")})
}

// HandoverRequest says where a piece of work stands.
type HandoverRequest struct {
	Text   string `json:"text"`
	Thread string `json:"thread,omitempty"`
	Pack   string `json:"pack,omitempty"`
}

// HandOver leaves a note for whichever of the person's agents comes next. It
// replaces the thread's last note or, outside a thread, the caller's own.
func HandOver(ctx context.Context, s *Session, req HandoverRequest) (Item, error) {
	key := "hand-over by " + cmp.Or(s.viewer.Agent, "the person")
	if req.Thread = strings.TrimSpace(req.Thread); req.Thread != "" {
		key = "hand-over of " + req.Thread
	}
	return Remember(ctx, s, RememberRequest{Kind: string(ontology.Handover), Text: req.Text, Thread: req.Thread, Pack: req.Pack, Key: key})
}
