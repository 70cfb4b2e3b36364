package capture

import (
	"cmp"
	"strings"
	"time"
)

// A memory is one record from another memory tool. Their field names do not collide.
type memory struct {
	ID        scalar
	CreatedAt stamp `json:"created_at"`

	Memory *string // mem0

	SessionID      *string `json:"session_id"` // engram: an observation or a prompt
	Title, Summary string
	Content        *string
	DeletedAt      string `json:"deleted_at"`
	StartedAt      *stamp `json:"started_at"` // engram: a session

	Name, EntityType       string // the reference MCP memory server
	Observations           []string
	From, To, RelationType string
}

func (m *memory) passages(place string) (passages []Passage, known bool) {
	add := func(text string, at stamp) {
		passages = append(passages, Passage{Text: strings.TrimSpace(text), Ref: string(m.ID), Place: place, At: time.Time(at)})
	}
	switch {
	case m.Memory != nil:
		add(*m.Memory, m.CreatedAt)
	case m.SessionID != nil && m.Content != nil:
		if m.DeletedAt == "" {
			add(m.Title+"\n"+*m.Content, m.CreatedAt)
		}
	case m.StartedAt != nil && m.ID != "":
		add(m.Summary, cmp.Or(m.CreatedAt, *m.StartedAt))
	case m.EntityType != "":
		subject := m.Name + " (" + m.EntityType + ")"
		for _, observation := range m.Observations {
			add(subject+": "+observation, m.CreatedAt)
		}
		if len(m.Observations) == 0 {
			add(subject, m.CreatedAt)
		}
	case m.RelationType != "":
		add(m.From+" "+strings.ReplaceAll(m.RelationType, "_", " ")+" "+m.To, m.CreatedAt)
	default:
		return nil, false
	}
	return passages, true
}
