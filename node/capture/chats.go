package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A chat is a tree: editing a prompt or asking again starts a new branch.
type chat struct {
	id, title string
	messages  map[string]chatMessage
	leaf      string // the end of the branch that the person last saw
}

type chatMessage struct {
	parent, speaker string
	text            content // empty if the message is not shown
	at              stamp
}

func (c chat) shownBranch() ([]Passage, error) {
	var branch []Passage
	for id, steps := c.leaf, 0; ; steps++ {
		m, ok := c.messages[id]
		if !ok {
			break
		}
		if steps > len(c.messages) {
			return nil, errors.New("its messages form a loop; export the conversations again")
		}
		if m.text != "" {
			branch = append(branch, Passage{Text: string(m.text), Ref: id, Thread: c.id, Speaker: m.speaker, At: time.Time(m.at)})
		}
		id = m.parent
	}
	slices.Reverse(branch)
	title := clip(oneLine(cmp.Or(c.title, c.id)), maxHeading)
	for i := range branch {
		branch[i].Place = fmt.Sprintf("message %d%s%q", i+1, ofTitle, title)
	}
	return branch, nil
}

type chatGPTExport struct {
	ConversationID string `json:"conversation_id"`
	CurrentNode    string `json:"current_node"`
	Mapping        map[string]struct {
		Parent  string
		Message struct {
			Author     struct{ Role string }
			Recipient  string
			CreateTime stamp `json:"create_time"`
			Content    struct{ Parts content }
			Metadata   struct {
				Hidden bool `json:"is_visually_hidden_from_conversation"`
			}
		}
	}
}

func (e *chatGPTExport) chat(id, title string) (chat, error) {
	c := chat{id: cmp.Or(e.ConversationID, id, title), title: title, leaf: e.CurrentNode, messages: map[string]chatMessage{}}
	if _, ok := e.Mapping[c.leaf]; !ok && len(e.Mapping) > 0 {
		return c, errors.New("current_node names none of its messages, so the shown branch is unknown; export the conversations again")
	}
	for id, node := range e.Mapping {
		m, role := node.Message, node.Message.Author.Role
		message := chatMessage{parent: node.Parent, speaker: role, at: m.CreateTime}
		if (role == User || role == Assistant) && !m.Metadata.Hidden && cmp.Or(m.Recipient, "all") == "all" {
			message.text = withoutCitations(m.Content.Parts)
		}
		c.messages[id] = message
	}
	return c, nil
}

// withoutCitations drops the spans between private-use characters that ChatGPT draws as chips.
func withoutCitations(text content) content {
	var kept strings.Builder
	for rest := string(text); rest != ""; {
		var before string
		before, rest, _ = strings.Cut(rest, "\ue200cite")
		kept.WriteString(before)
		_, rest, _ = strings.Cut(rest, "\ue201")
	}
	return content(kept.String())
}

type claudeExport struct {
	UUID         string
	CurrentLeaf  string `json:"current_leaf_message_uuid"`
	ChatMessages []struct {
		UUID, Sender  string
		Parent        string `json:"parent_message_uuid"`
		Text, Content content
		CreatedAt     stamp `json:"created_at"`
	} `json:"chat_messages"`
}

// chat treats a message that names no parent as following the one before: older exports are plain lists.
func (e *claudeExport) chat(title string) chat {
	c := chat{id: cmp.Or(e.UUID, title), title: title, messages: map[string]chatMessage{}}
	for i, m := range e.ChatMessages {
		speaker := Assistant
		if m.Sender == "human" || m.Sender == User {
			speaker = User
		}
		id := cmp.Or(m.UUID, fmt.Sprint(i+1))
		c.messages[id] = chatMessage{cmp.Or(m.Parent, c.leaf), speaker, cmp.Or(m.Content, m.Text), m.CreatedAt}
		c.leaf = id
	}
	if _, ok := c.messages[e.CurrentLeaf]; ok {
		c.leaf = e.CurrentLeaf
	}
	return c
}
