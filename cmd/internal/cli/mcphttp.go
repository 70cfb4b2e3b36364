package cli

import (
	"net/http"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/cmd/internal/mcp"
	"kith/node"
)

func init() { register(mcpTokenCommand) }

var mcpDoor = api.DefineDoor("mcp", func(n *node.Node, c *api.Client) http.Handler { return mcp.Handler(n, c, version()) })

func mcpTokenCommand(a *app) *cobra.Command {
	var req node.AgentTokenRequest
	cmd := &cobra.Command{
		Use: "mcp token --agent NAME", Args: cobra.NoArgs,
		Short: "Let a program use kith over HTTP, as one agent",
		Long: `Make a token for one agent, and print it with the address of MCP over streamable HTTP.
The daemon serves that address on loopback from now on. "kith token revoke" ends a token.`,
		RunE: func(*cobra.Command, []string) error {
			if err := a.confirm("Let a program on this machine recall and remember as the agent %s?", req.Agent); err != nil {
				return err
			}
			token, err := call(a, api.MintAgentToken, req)
			if err != nil {
				return err
			}
			address, err := mcpDoor.Open(a.ctx, a.client)
			if err != nil {
				return err
			}
			access := struct {
				URL string `json:"url"`
				node.Token
			}{"http://" + address + mcp.Path, token}
			return a.print(access, func() { a.say("KITH_MCP_URL=%s\nKITH_MCP_TOKEN=%s", access.URL, token.Token) })
		},
	}
	cmd.Flags().StringVar(&req.Agent, "agent", "", "the agent's name")
	cmd.Flags().StringArrayVar(&req.Packs, "pack", nil, "use only this pack; may be repeated, and the first is where it writes")
	return cmd
}
