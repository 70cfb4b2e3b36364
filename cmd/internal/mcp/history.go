package mcp

import (
	"fmt"
	"strings"
	"time"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() {
	offer(&tool{
		name: "history", description: "Show what was held on a subject and when, oldest first. Give an item's id, or a key.",
		schema: `{"type":"object","properties":{"id":{"type":"string"},"key":{"type":"string"},"pack":{"type":"string"}}}`,
		call:   calls(api.History.Call, tellHistory),
	})
}

func tellHistory(v node.Versions) string {
	var b strings.Builder
	b.WriteString(frame)
	for i := range v.Items {
		held, until := &v.Items[i], "now"
		if writeItem(&b, &held.Item); !held.HeldUntil.IsZero() {
			until = held.HeldUntil.Format(time.DateOnly)
		}
		fmt.Fprintf(&b, "  (held from %s to %s)\n", held.HeldFrom.Format(time.DateOnly), until)
	}
	return b.String()
}
