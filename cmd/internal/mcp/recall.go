package mcp

import (
	"fmt"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

var recallTool = tool{
	name: "recall", readOnly: true,
	description: "Search what you, your user and their team have learned. Use it before a task, when something fails, and before a decision. Ask in plain words.",
	schema: `{"type":"object","required":["query"],"properties":{"query":{"type":"string"},"limit":{"type":"integer"},` +
		`"pack":{"type":"string","description":"search only this pack"},"all_ranks":{"type":"boolean","description":"keep weak matches"}}}`,
	call: calls(api.Recall.Call, tellRecalled),
}

func tellRecalled(r node.Recalled) string {
	var b strings.Builder
	if len(r.Results) == 0 {
		b.WriteString("Nothing in memory matches.\n")
	} else {
		b.WriteString(frame)
	}
	for i := range r.Results {
		writeItem(&b, &r.Results[i])
	}
	if r.Quarantined > 0 {
		fmt.Fprintf(&b, "Not searched: %d from teammates, waiting for your user's review (kith inbox).\n", r.Quarantined)
	}
	return b.String()
}
