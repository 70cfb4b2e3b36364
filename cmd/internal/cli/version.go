package cli

import (
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { register(versionCommand) }

// release is set by the linker in a released build.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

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
