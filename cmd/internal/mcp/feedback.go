package mcp

import (
	"fmt"

	"kith/cmd/internal/api"
	"kith/node"
)

var feedbackTool = tool{
	name:        "feedback",
	description: `Say whether a recalled item helped, so that later recalls rank better. Give its id, a recall_id, or both. "wrong" also asks your user to review it.`,
	schema: `{"type":"object","required":["verdict"],"properties":{"verdict":{"type":"string","enum":["helpful","unhelpful","wrong"]},` +
		`"id":{"type":"string"},"recall_id":{"type":"string"},"reason":{"type":"string","description":"what is wrong"}}}`,
	call: calls(api.Feedback.Call, tellCredited),
}

func init() {
	offer(&tool{
		name:        "outcome",
		description: "Report how a task ended, and what you learned. The result is credited to your recalls, and the lesson comes first on a similar task.",
		schema: `{"type":"object","required":["result"],"properties":{"result":{"enum":["pass","fail"]},"task":{"type":"string","description":"in one sentence"},` +
			`"lesson":{"type":"string"},"recall_ids":{"type":"array","items":{"type":"string"},"description":"default: those since your last outcome"},` +
			`"used":{"type":"array","items":{"type":"string"},"description":"ids of the items that you acted on"},"thread":{"type":"string"},"pack":{"type":"string"}}}`,
		call: calls(api.Outcome.Call, tellCredited),
	})
}

func tellCredited(c node.Credited) string {
	text := fmt.Sprintf("Recorded. Votes cast: %d.", c.Credited)
	if c.Doubted != "" {
		text += fmt.Sprintf(" Your user will be asked to review %s.", c.Doubted)
	}
	if c.Lesson != nil {
		text += fmt.Sprintf(" The lesson is %s.", c.Lesson.ID)
	}
	return text
}
