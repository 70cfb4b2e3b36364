package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/cmd/internal/mcp"
	"kith/node"
)

func init() { register(mcpCommand) }

func mcpCommand(a *app) *cobra.Command {
	var caller node.Caller
	cmd := &cobra.Command{
		Use: "mcp --agent NAME", GroupID: groupAgents, Args: cobra.NoArgs,
		Short: "Serve MCP on stdio, as one agent",
		RunE: func(*cobra.Command, []string) error {
			if caller.Agent == "" {
				return node.Usage.Errorf("name the agent with --agent")
			}
			a.terminal = false // stdin is the client's
			client, err := a.connect()
			if err != nil {
				return err
			}
			// An agent is never the person, whatever token its client passes on.
			caller.Dir = client.Caller.Dir
			client = client.As(caller)
			if _, err := api.ListPacks.Call(a.ctx, client, struct{}{}); err != nil {
				return err
			}
			// The bridge keeps almost nothing, so it would collect every few calls, and those would be slow.
			debug.SetGCPercent(400)
			return mcp.ServeStdio(a.ctx, client, version())
		},
	}
	cmd.Flags().StringVar(&caller.Agent, "agent", "", "the agent's name")
	cmd.Flags().StringArrayVar(&caller.Packs, "pack", nil, "use only this pack; may be repeated, and the first is where it writes")
	return cmd
}
