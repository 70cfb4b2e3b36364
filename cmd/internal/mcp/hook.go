package mcp

import (
	"context"
	"strings"

	"kith/cmd/internal/api"
	"kith/node"
)

// A reminder comes unasked and with every prompt, so it is kept small.
const (
	minPrompt      = 12   // bytes: "yes" and "go on" ask for nothing
	maxPrompt      = 1000 // bytes that are searched for; a paste follows the request
	maxReminders   = 3
	reminderBudget = 600 // tokens
)

// Reminder returns the memories that bear on a prompt, as a tool would put them, or "".
func Reminder(ctx context.Context, c *api.Client, prompt string) (string, error) {
	if prompt = strings.TrimSpace(prompt); len(prompt) < minPrompt {
		return "", nil
	}
	query := strings.ToValidUTF8(prompt[:min(len(prompt), maxPrompt)], "")
	r, err := api.Recall.Call(ctx, c, node.RecallRequest{Query: query, Limit: maxReminders, Budget: reminderBudget})
	if len(r.Results) == 0 {
		return "", err
	}
	r.Quarantined, r.Omitted = 0, 0
	return tellRecalled(r), err
}

// Briefing returns the brief as its tool would put it, or "" if it holds nothing.
func Briefing(ctx context.Context, c *api.Client) (string, error) {
	b, err := api.Brief.Call(ctx, c, node.BriefRequest{})
	if len(b.Guidance)+len(b.Decisions)+len(b.Tasks)+len(b.Handovers) == 0 {
		return "", err
	}
	return TellBrief(b), err
}
