// Package api is the daemon and the way to it: node's use cases, as JSON over
// HTTP on a socket that only the user can open. It holds no rules.
package api

import (
	"context"
	"encoding/json"

	"kith/node"
)

// maxRequest bounds one call, in bytes. It has room for the ids of a million items.
const maxRequest = 64 << 20

// An Op is a use case that can be called through a [Client].
type Op[In, Out any] struct{ name string }

type handler func(context.Context, *node.Session, json.RawMessage) (any, error)

var handlers = map[string]handler{}

// define makes a use case callable. Assign the result to a package variable.
func define[In, Out any](name string, use func(context.Context, *node.Session, In) (Out, error)) Op[In, Out] {
	handlers[name] = func(ctx context.Context, s *node.Session, raw json.RawMessage) (any, error) {
		var in In
		if err := json.Unmarshal(raw, &in); err != nil {
			return nil, node.Usage.Errorf("the daemon cannot read the request (%v); restart it with `kith down`", err)
		}
		return use(ctx, s, in)
	}
	return Op[In, Out]{name}
}

// Call runs the use case in the daemon, as the client's caller.
func (op Op[In, Out]) Call(ctx context.Context, c *Client, in In) (Out, error) {
	var out Out
	err := c.call(ctx, op.name, in, &out)
	return out, err
}

type request[In any] struct {
	Caller node.Caller `json:"caller"`
	In     In          `json:"in"`
}
