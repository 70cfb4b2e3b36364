package mcp

import (
	"fmt"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

var briefTool = tool{
	name: "brief", readOnly: true,
	description: "Call this first: standards and preferences, past decisions and dead ends, open tasks, and where the last agent stopped.",
	schema: `{"type":"object","properties":{"query":{"type":"string","description":"what you are about to do"},` +
		`"thread":{"type":"string"},"pack":{"type":"string"},"budget":{"type":"integer","description":"most tokens, default 2000"}}}`,
	call: calls(api.Brief.Call, TellBrief),
}

// TellBrief puts a brief in words for a model.
func TellBrief(brief node.Briefing) string {
	var b strings.Builder
	for _, part := range []struct {
		title string
		items []node.Item
	}{
		{"Wisdom and preferences", brief.Guidance},
		{"Decisions, dead ends and lessons", brief.Decisions},
		{"Open tasks, the next first", brief.Tasks},
		{"Where work stopped, the latest first", brief.Handovers},
	} {
		if len(part.items) > 0 {
			b.WriteString(part.title + ":\n")
			writeWork(&b, part.items)
		}
	}
	if brief.Omitted > 0 {
		fmt.Fprintf(&b, "%d more did not fit the budget; use recall.\n", brief.Omitted)
	}
	if b.Len() == 0 {
		return "Memory holds no standards, decisions or open work yet.\n"
	}
	return frame + b.String()
}

// writeWork writes items with their place in the work.
func writeWork(b *strings.Builder, items []node.Item) {
	for i := range items {
		it := &items[i]
		writeItem(b, it)
		var notes []string
		if it.Kind == "dead_end" {
			notes = append(notes, "a dead end")
		}
		if it.Priority != "" {
			notes = append(notes, it.Priority+" priority")
		}
		if it.Thread != "" {
			notes = append(notes, "thread "+quoted(it.Thread))
		}
		if it.Cut {
			notes = append(notes, "an excerpt; the why tool has all of it")
		}
		if len(notes) > 0 {
			fmt.Fprintf(b, "  (%s)\n", strings.Join(notes, "; "))
		}
	}
}
