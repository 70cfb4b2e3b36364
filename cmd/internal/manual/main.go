// Command manual writes kith's manual pages and completions into a folder, for a release.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra/doc"

	"kith/cmd/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual DIR")
	}
	man, completions := filepath.Join(os.Args[1], "man"), filepath.Join(os.Args[1], "completions")
	root := cli.Root()
	root.DisableAutoGenTag = true
	err := errors.Join(
		os.RemoveAll(man), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "kith", Manual: "kith manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "kith.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_kith")),
		root.GenFishCompletionFile(filepath.Join(completions, "kith.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "kith.ps1")),
	)
	if err != nil {
		log.Fatal(err)
	}
}
