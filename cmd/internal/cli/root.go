package cli

import "github.com/spf13/cobra"

// Root returns every command, for the manual.
func Root() *cobra.Command {
	root := newRoot(newApp())
	root.Short = "a memory for AI agents that you can share with people you invite"
	return root
}
