package mcp

import (
	"fmt"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

var rememberTool = tool{
	name:        "remember",
	description: "Save one thing that would spare a later agent time: a decision and its reason, a cause, a dead end, a preference. Write it to make sense on its own. No secrets.",
	schema: `{"type":"object","required":["text"],"properties":{"text":{"type":"string"},"why":{"type":"string","description":"how you know, or why it was decided"},` +
		`"kind":{"type":"string","enum":["fact","decision","lesson","dead_end","preference","procedure"]},"pack":{"type":"string"},` +
		`"key":{"type":"string","description":"its subject, if it has one current answer; replaces the earlier one"},` +
		`"relations":{"type":"array","items":{"type":"string"},"description":"each like: checkout | depends on | billing"},` +
		`"thread":{"type":"string","description":"the piece of work"},"evidence":{"type":"array","items":{"type":"string"},"description":"ids that it rests on"}}}`,
	call: calls(api.Remember.Call, func(it node.Item) string {
		if it.Known {
			return fmt.Sprintf("Memory has that already, as %s. If it helped, say so with feedback.", it.ID)
		}
		text := fmt.Sprintf("Remembered as claim %s in %s. It is shared only if your user promotes it.", it.ID, quoted(it.Pack))
		if len(it.Redacted) > 0 {
			text += " Secrets were taken out of it: " + strings.Join(it.Redacted, ", ") + "."
		}
		return text
	}),
}
