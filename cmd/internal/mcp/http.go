package mcp

import (
	"context"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kith/cmd/internal/api"
	"kith/node"
)

// Path is where [Handler] serves MCP.
const Path = "/mcp"

// maxHTTPRequest has room for the largest artifact, escaped.
const maxHTTPRequest = 4 * node.MaxArtifact

type callerKey struct{}

// Handler serves MCP over streamable HTTP. It keeps no sessions: each request's
// token says which agent it is, so a revoked token stops at once.
func Handler(n *node.Node, c *api.Client, version string) http.Handler {
	// The SDK refuses a Host that is not loopback's, which stops DNS rebinding.
	streamable := sdk.NewStreamableHTTPHandler(func(r *http.Request) *sdk.Server {
		return NewServer(c.As(r.Context().Value(callerKey{}).(node.Caller)), version)
	}, &sdk.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxHTTPRequest})
	mux := http.NewServeMux()
	mux.HandleFunc(Path, func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		caller, err := n.AgentOf(token)
		if err != nil || !strings.EqualFold(scheme, "Bearer") {
			w.Header().Set("WWW-Authenticate", `Bearer realm="kith"`)
			http.Error(w, "send `Authorization: Bearer TOKEN`, with a token from `kith mcp token --agent NAME` that is not revoked", http.StatusUnauthorized)
			return
		}
		streamable.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, caller)))
	})
	return http.NewCrossOriginProtection().Handler(mux)
}
