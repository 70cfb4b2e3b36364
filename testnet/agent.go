package testnet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"kith/node"
)

// An Agent is a real MCP client, connected to `kith mcp`.
type Agent struct {
	T testing.TB
	*mcp.ClientSession
}

// Args are a tool's arguments.
type Args = map[string]any

// Agent connects an agent, which is closed when the test ends. The person's
// token is in its environment, as it may well be in life, and must give it nothing.
func (n *Node) Agent(name string, flags ...string) *Agent {
	n.T.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "testnet"}, nil)
	transport := &mcp.CommandTransport{Command: n.Command(append([]string{"mcp", "--agent", name}, flags...)...)}
	session, err := client.Connect(context.Background(), transport, nil)
	if err != nil {
		n.T.Fatal(err)
	}
	n.T.Cleanup(func() { session.Close() })
	return &Agent{n.T, session}
}

// Try calls a tool, and decodes its structured answer into answer, unless that
// is nil. It returns the text that a model would read.
func (a *Agent) Try(tool string, args Args, answer any) (string, error) {
	result, err := a.CallTool(context.Background(), &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return "", err
	}
	var text string
	for _, c := range result.Content {
		if c, ok := c.(*mcp.TextContent); ok {
			text += c.Text
		}
	}
	if result.IsError {
		return text, errors.New(text)
	}
	if answer == nil {
		return text, nil
	}
	data, err := json.Marshal(result.StructuredContent)
	if err == nil {
		err = json.Unmarshal(data, answer)
	}
	if err != nil {
		return text, fmt.Errorf("the answer of %s: %w", tool, err)
	}
	return text, nil
}

// Call calls a tool that has to succeed.
func Call[T any](a *Agent, tool string, args Args) (answer T) {
	a.T.Helper()
	if _, err := a.Try(tool, args, &answer); err != nil {
		a.T.Fatalf("%s %v: %v", tool, args, err)
	}
	return answer
}

// Recall returns what a query finds.
func (a *Agent) Recall(query string) []node.Item {
	a.T.Helper()
	return Call[node.Recalled](a, "recall", Args{"query": query}).Results
}
