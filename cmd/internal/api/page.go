package api

import (
	"context"
	"net/http"

	"kith/cmd/internal/web"
	"kith/node"
)

var (
	signInCode = define("page/code", node.SignInCode)
	pageDoor   = DefineDoor("page", func(n *node.Node, _ *Client) http.Handler { return web.New(n) })

	// SignOut signs every browser out of the page.
	SignOut = define("page/signout", node.SignOut)
)

// PageLink returns a link that signs one browser in to the page.
func PageLink(ctx context.Context, c *Client) (string, error) {
	code, err := signInCode.Call(ctx, c, struct{}{})
	if err != nil {
		return "", err
	}
	address, err := pageDoor.Open(ctx, c)
	return web.Link(address, code), err
}
