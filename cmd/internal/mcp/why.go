package mcp

import (
	"context"
	"fmt"
	"strings"
	"time"

	"kith/cmd/internal/api"
	"kith/node"
)

type idArgument struct {
	ID string `json:"id"`
}

var whyTool = tool{
	name: "why", readOnly: true,
	description: "Show where a recalled item came from: who claimed, promoted and admitted it, and its evidence. Use it before you rely on something surprising.",
	schema:      `{"type":"object","required":["id"],"properties":{"id":{"type":"string"}}}`,
	call: calls(func(ctx context.Context, c *api.Client, args idArgument) (node.Provenance, error) {
		return api.Why.Call(ctx, c, args.ID)
	}, tellStory),
}

func tellStory(p node.Provenance) string {
	var b strings.Builder
	b.WriteString(frame)
	writeItem(&b, &p.Item)
	if p.Item.Excerpt != "" {
		fmt.Fprintf(&b, "Excerpt: %s\n", quoted(p.Item.Excerpt))
	}
	for _, r := range p.Item.Relations {
		fmt.Fprintf(&b, "Relation: %s\n", quoted(string(r)))
	}
	for _, e := range p.Events {
		fmt.Fprintf(&b, "%s %s\n", e.At.Format(time.DateOnly), quoted(e.Sentence()))
	}
	for _, e := range p.Evidence {
		if e.Item == nil {
			fmt.Fprintf(&b, "Private evidence, held by %s.\n", quoted(e.HeldBy))
		} else {
			b.WriteString("Evidence: ")
			writeItem(&b, e.Item)
		}
	}
	writeDerivations(&b, p.Derivations)
	return b.String()
}
