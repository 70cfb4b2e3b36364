package cli

import (
	"os"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(upCommand, downCommand) }

func upCommand(a *app) *cobra.Command {
	var onDemand bool
	cmd := &cobra.Command{
		Use: "up", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Run the daemon in the foreground",
		Long:  "Run the daemon in the foreground. Other commands start it in the background by themselves.",
		RunE: func(*cobra.Command, []string) error {
			home, err := node.FindHome()
			if err != nil {
				return err
			}
			var up struct {
				PID int `json:"pid"`
				*node.Created
			}
			if up.PID = os.Getpid(); !home.Exists() {
				if onDemand {
					return api.NoHome(home)
				}
				created, err := node.Init(home, userName(), false)
				if err != nil {
					return err
				}
				up.Created = &created
			}
			return api.Run(a.ctx, home, onDemand, func() {
				_ = a.print(up, func() { // a daemon goes on without its stdout
					if up.Created != nil {
						a.welcome(*up.Created)
					}
					a.say("kith is up, as process %d.", up.PID)
				})
				a.out.Flush()
			})
		},
	}
	cmd.Flags().BoolVar(&onDemand, "on-demand", false, "started by another command")
	cmd.Flags().Lookup("on-demand").Hidden = true
	return cmd
}

func downCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "down", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Stop the daemon",
		RunE: func(*cobra.Command, []string) error {
			home, err := node.FindHome()
			if err != nil {
				return err
			}
			was, err := api.Down(a.ctx, home)
			if err != nil {
				return err
			}
			return a.print(map[string]bool{"was_running": was}, func() {
				if was {
					a.say("kith has stopped. Any command starts it again.")
				} else {
					a.say("kith was not running.")
				}
			})
		},
	}
}
