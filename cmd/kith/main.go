// Command kith is a peer-to-peer memory for AI agents.
package main

import (
	"os"

	"kith/cmd/internal/cli"
)

func main() { os.Exit(cli.Main()) }
