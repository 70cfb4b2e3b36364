package cli

import (
	"runtime"

	"github.com/spf13/cobra"

	"kith/cmd/internal/build"
)

func init() { register(versionCommand) }

func version() string { return build.Version() }

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "version", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Print the version",
		RunE: func(*cobra.Command, []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			return a.print(map[string]string{"version": version(), "platform": platform}, func() { a.say("kith %s %s", version(), platform) })
		},
	}
}
