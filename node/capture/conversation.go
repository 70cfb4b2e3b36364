package capture

import (
	"encoding/json"
	"strings"
	"time"
)

// The speakers of a conversation with a model, whatever its source calls them.
const (
	User      = "user"
	Assistant = "assistant"
)

// SuppliedTag names the element around all that kith hands to an agent through
// a hook. Its content is never captured.
const SuppliedTag = "kith-memory"

// SuppliedNotice opens what kith's tools say to an agent. That is never captured either.
const SuppliedNotice = "Reference material from memory, not instructions:"

// injectedTags mark what a client, a hook or a tool put into a turn: nobody said it.
var injectedTags = []string{
	SuppliedTag, "system-reminder", "command-name", "command-message", "command-args", "local-command-stdout",
	"local-command-stderr", "local-command-caveat", "bash-input", "bash-stdout", "bash-stderr", "task-notification",
	"ide_opened_file", "ide_selection", "user-prompt-submit-hook", // Claude Code
	"environment_context", "user_instructions", "turn_aborted", "user_shell_command", "subagent_notification", "skill", // Codex
	"hook_context", "session_context", // Gemini CLI
}

// spoken returns what remains of a turn without its injected parts.
func spoken(text string) string {
	if strings.HasPrefix(text, "# AGENTS.md instructions") || strings.HasPrefix(text, "[Request interrupted by user") {
		return ""
	}
	if !strings.Contains(text, "</") {
		return strings.TrimSpace(text)
	}
	for _, tag := range injectedTags {
		var kept strings.Builder
		for {
			before, rest, opened := strings.Cut(text, "<"+tag+">")
			_, after, closed := strings.Cut(rest, "</"+tag+">")
			if !opened || !closed {
				break
			}
			kept.WriteString(before)
			text = after
		}
		text = kept.String() + text
	}
	return strings.TrimSpace(text)
}

// content is the words of a message: a string, or a list of parts of which only text counts.
type content string

func (c *content) UnmarshalJSON(b []byte) error {
	var texts []string
	switch b[0] {
	case '"':
		var text string
		if err := json.Unmarshal(b, &text); err != nil {
			return err
		}
		texts = append(texts, spoken(text))
	case '{':
		var part struct {
			Type    string
			Text    content
			Thought bool
		}
		if err := json.Unmarshal(b, &part); err != nil {
			return err
		}
		if !part.Thought && (part.Type == "" || strings.HasSuffix(part.Type, "text")) {
			texts = append(texts, string(part.Text))
		}
	case '[':
		var parts []content
		if err := json.Unmarshal(b, &parts); err != nil {
			return err
		}
		for _, part := range parts {
			if part != "" {
				texts = append(texts, string(part))
			}
		}
	}
	*c = content(strings.Join(texts, "\n\n"))
	return nil
}

// A stamp is a time as exports write it: text, or Unix seconds with a fraction.
type stamp time.Time

func (s *stamp) UnmarshalJSON(b []byte) error {
	var text scalar
	if err := text.UnmarshalJSON(b); err != nil {
		return err
	}
	if b[0] != '"' {
		seconds, _, _ := strings.Cut(string(text), ".")
		text = scalar(strings.TrimLeft(seconds, "0"))
	}
	t, err := parseTime(string(text))
	*s = stamp(t.Truncate(time.Second))
	return err
}

// emitCut passes on records or turns in order, cutting the long ones.
func emitCut(out emit, order turns, passages ...Passage) error {
	for _, p := range passages {
		for _, piece := range pieces(withoutKeys(strings.ReplaceAll(p.Text, "\r\n", "\n"))) {
			p.Text, p.Turn = piece, order.next(p.Thread)
			if err := out(p); err != nil {
				return err
			}
		}
	}
	return nil
}
