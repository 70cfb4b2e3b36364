package capture

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"
)

// A transcript gathers the turns of one session of a coding agent. It holds
// them to the end, because a later line can take earlier turns back.
type transcript struct {
	session string
	started stamp
	turns   []Passage
	marks   map[string]int // where in turns a message, or the answer to one, stands
	echoes  echoes
}

// words leaves a person's turn whole: they may be correcting what kith said.
func (t *transcript) words(speaker string, text content) string {
	if speaker == User {
		return string(text)
	}
	return t.echoes.without(string(text))
}

func (t *transcript) add(n int, ref, speaker string, text content, at stamp) {
	t.turns = append(t.turns, Passage{
		Text: t.words(speaker, text), Ref: ref, Thread: cmp.Or(t.session, "session"), Speaker: speaker,
		Place: atLine(n), At: time.Time(cmp.Or(at, t.started)),
	})
}

func (t *transcript) rewind(mark string) {
	if i, ok := t.marks[mark]; ok {
		t.turns = t.turns[:i]
		for mark, j := range t.marks {
			if j >= i {
				delete(t.marks, mark)
			}
		}
	}
}

// claudeCode reads a line of Claude Code. Tool results arrive with the type
// "user", but as parts that are not text.
func (t *transcript) claudeCode(n int, line []byte) error {
	var r struct {
		Type, UUID, ParentUUID, SessionID                        string
		IsMeta, IsSidechain, IsCompactSummary, IsAPIErrorMessage bool
		Timestamp, Message                                       json.RawMessage
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	if r.Type != User && r.Type != Assistant || r.Message == nil || r.IsMeta || r.IsSidechain || r.IsCompactSummary || r.IsAPIErrorMessage {
		return nil
	}
	var message struct{ Content content }
	if err := json.Unmarshal(r.Message, &message); err != nil || message.Content == "" {
		return err
	}
	var at stamp
	if r.Timestamp != nil {
		if err := at.UnmarshalJSON(r.Timestamp); err != nil {
			return err
		}
	}
	if r.Type == User && r.ParentUUID != "" { // a second prompt after one message abandons the first
		t.rewind(r.ParentUUID)
		t.marks[r.ParentUUID] = len(t.turns)
	}
	t.session = r.SessionID
	t.add(n, r.UUID, r.Type, message.Content, at)
	return nil
}

// codex reads a line of Codex, in either layout: items wrapped in a payload, or bare under a header.
func (t *transcript) codex(n int, line []byte) error {
	var r struct {
		Type      string
		Timestamp stamp
		Payload   json.RawMessage
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	if r.Payload != nil {
		if r.Type != "session_meta" && r.Type != "response_item" {
			return nil
		}
		line = r.Payload
	}
	var item struct {
		Type, ID, Role string
		Content        content
	}
	if err := json.Unmarshal(line, &item); err != nil {
		return err
	}
	switch {
	case item.Type == "" && t.session == "":
		t.session, t.started = item.ID, r.Timestamp
	case item.Type == "message" && (item.Role == User || item.Role == Assistant):
		t.add(n, "", item.Role, item.Content, r.Timestamp)
	}
	return nil
}

type geminiMessage struct {
	ID, Type  string
	Timestamp stamp
	Content   content
}

// gemini reads a line of Gemini CLI, which writes a message again whenever it changes.
func (t *transcript) gemini(n int, line []byte) error {
	var r struct {
		geminiMessage
		SessionID string
		RewindTo  string                             `json:"$rewindTo"`
		Set       struct{ Messages []geminiMessage } `json:"$set"`
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	t.session = cmp.Or(t.session, r.SessionID)
	t.rewind(r.RewindTo)
	for _, m := range slices.Concat(r.Set.Messages, []geminiMessage{r.geminiMessage}) {
		speaker := map[string]string{"user": User, "gemini": Assistant}[m.Type]
		if i, seen := t.marks[m.ID]; seen {
			t.turns[i].Text = t.words(speaker, m.Content)
		} else if speaker != "" && m.ID != "" {
			t.marks[m.ID] = len(t.turns)
			t.add(n, m.ID, speaker, m.Content, m.Timestamp)
		}
	}
	return nil
}
