package cli

import (
	"html"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(uiCommand) }

func uiCommand(a *app) *cobra.Command {
	var onlyPrint, signOut bool
	cmd := &cobra.Command{
		Use: "ui", GroupID: groupEveryday, Args: cobra.NoArgs,
		Short: "Open the page for review, search and provenance",
		Long: `Open the page for review, search and provenance. A browser that is signed in can
do all that you can, so keep the link from agents. It works once, for ten minutes.`,
		RunE: func(*cobra.Command, []string) error {
			if signOut {
				return run(a, api.SignOut, struct{}{}, func(struct{}) { a.say("Every browser is signed out.") })
			}
			client, err := a.connect()
			if err != nil {
				return err
			}
			link, err := api.PageLink(a.ctx, client)
			if err != nil {
				return err
			}
			if onlyPrint || a.json {
				return a.print(map[string]string{"url": link}, func() { a.say("%s", link) })
			}
			a.say("Opening the page. If nothing opens, use this link, which works once:\n\n  %s", link)
			if err := a.out.Flush(); err != nil {
				return err
			}
			if err := openInBrowser(link); err != nil {
				a.say("\n%s", a.dim("No browser opened: %s", err))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "print the sign-in link, and open nothing")
	cmd.Flags().BoolVar(&signOut, "sign-out", false, "sign every browser out")
	cmd.MarkFlagsMutuallyExclusive("print", "sign-out")
	return cmd
}

// openInBrowser hands a link over in a private file, since other users can read a command's arguments.
func openInBrowser(link string) error {
	home, err := node.FindHome()
	if err != nil {
		return err
	}
	file := home.RunFile("sign-in.html")
	forward := `<!doctype html><title>kith</title><meta http-equiv="refresh" content="0;url=` + html.EscapeString(link) + `">`
	if err := atomic.WriteFile(file, strings.NewReader(forward)); err != nil {
		return err
	}
	return browser.OpenFile(file)
}
