package cli

import (
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/cmd/internal/build"
	"kith/node"
)

func init() { register(upCommand, downCommand) }

func upCommand(a *app) *cobra.Command {
	var onDemand, asService bool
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
				if onDemand || asService { // nobody would see the recovery code
					return api.NoHome(home)
				}
				created, err := node.Init(home, userName(), false)
				if err != nil {
					return err
				}
				up.Created = &created
			}
			err = api.Run(a.ctx, home, onDemand, func() {
				_ = a.print(up, func() { // a daemon goes on without its stdout
					if up.Created != nil {
						a.welcome(*up.Created)
					}
					a.say("kith is up, as process %d.", up.PID)
				})
				a.out.Flush()
			})
			if !errors.Is(err, api.ErrRetired) {
				return err
			}
			slog.Info(err.Error())
			if build.Replaced() {
				return api.Reexec() // which keeps its settings, and its place under a service manager
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&onDemand, "on-demand", false, "started by another command")
	cmd.Flags().Lookup("on-demand").Hidden = true
	cmd.Flags().BoolVar(&asService, "service", false, "started by a service manager: never make a home")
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
