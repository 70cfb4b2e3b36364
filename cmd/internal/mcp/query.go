package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { offer(&queryTool) }

// How much of an answer goes into an agent's context, unless it asks for more.
const (
	agentRows  = 100
	agentBytes = 16 << 10
)

var queryTool = tool{
	name: "query", readOnly: true,
	description: `Ask what is no search, in Datalog: relation(X, "depends_on", "billing"). Rules may come first, each with a full stop. ` + node.Predicates,
	schema: `{"type":"object","required":["query"],"properties":{"query":{"type":"string"},"pack":{"type":"string"},"limit":{"type":"integer"},` +
		`"budget":{"type":"integer","description":"most bytes"},"explain":{"type":"boolean","description":"show rules and premises"}}}`,
	call: calls(func(ctx context.Context, c *api.Client, req node.QueryRequest) (node.Answer, error) {
		req.Limit, req.Budget = cmp.Or(req.Limit, agentRows), cmp.Or(req.Budget, agentBytes)
		return api.Query.Call(ctx, c, req)
	}, func(answer node.Answer) string {
		var b strings.Builder
		writeRows(&b, answer.Rows, answer.More)
		writeDerivations(&b, answer.Derivations)
		return b.String()
	}),
}

func writeRows[Row any](b *strings.Builder, rows []Row, more bool) {
	fmt.Fprintf(b, "%sRows: %d\n", frame, len(rows))
	for _, row := range rows {
		line, _ := json.Marshal(row) // it came as JSON
		b.Write(append(line, '\n'))
	}
	if more {
		b.WriteString("There are more; narrow the question.\n")
	}
}

func writeDerivations(b *strings.Builder, derivations []node.Derivation) {
	for _, d := range derivations {
		b.WriteString("Derivation:\n")
		for _, step := range d {
			if b.WriteString(strings.Repeat(" ", step.Depth+1)); step.Absent {
				b.WriteString("not ")
			}
			if b.WriteString(quoted(step.Fact)); step.Rule != "" {
				fmt.Fprintf(b, " by %s %s", strings.TrimSpace("rule "+step.RuleID), quoted(step.Rule))
			} else if step.StatedBy != nil {
				b.WriteString(" stated by " + strings.Join(step.StatedBy, ", "))
			}
			b.WriteByte('\n')
		}
	}
}
