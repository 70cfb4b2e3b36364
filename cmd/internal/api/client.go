package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"

	"kith/node"
)

// A Client calls a daemon as one caller. It is safe for concurrent use.
type Client struct {
	Caller node.Caller
	http   *http.Client
}

// NewClient returns a client that starts the home's daemon whenever it is not running.
func NewClient(home node.Home, caller node.Caller) *Client {
	return newClient(caller, func(ctx context.Context) (net.Conn, error) { return connect(ctx, home) })
}

func newClient(caller node.Caller, open func(context.Context) (net.Conn, error)) *Client {
	return &Client{Caller: caller, http: &http.Client{Transport: &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return open(ctx) },
		DisableCompression:  true,
		MaxIdleConnsPerHost: 16,
	}}}
}

// As returns a client on the same connections, for another caller.
func (c *Client) As(caller node.Caller) *Client { return &Client{Caller: caller, http: c.http} }

// tell sends an order to a daemon, if one is running.
func tell(ctx context.Context, home node.Home, order string) error {
	c := newClient(node.Caller{}, func(ctx context.Context) (net.Conn, error) { return dial(ctx, home.RunFile(socketFile)) })
	defer c.http.CloseIdleConnections()
	return c.call(ctx, order, struct{}{}, &struct{}{})
}

func (c *Client) call(ctx context.Context, name string, in, out any) error {
	body, err := json.Marshal(request[any]{c.Caller, in})
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://kith/"+name, bytes.NewReader(body))
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return unanswered(ctx, err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		return unanswered(ctx, err)
	}
	if resp.StatusCode == http.StatusOK {
		return json.Unmarshal(answer, out)
	}
	failure := new(node.Error)
	if json.Unmarshal(answer, failure) != nil {
		return fmt.Errorf("the daemon answered %s; restart it with `kith down`", resp.Status)
	}
	return failure
}

func unanswered(ctx context.Context, err error) error {
	if failed, ok := errors.AsType[startError](err); ok {
		return failed
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return fmt.Errorf("the daemon stopped before it answered (%w); try again, which starts it anew", err)
}
