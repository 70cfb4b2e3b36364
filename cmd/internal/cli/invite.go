package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skip2/go-qrcode"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(inviteCommand) }

func inviteCommand(a *app) *cobra.Command {
	var req node.InviteRequest
	var wait bool
	cmd := &cobra.Command{
		Use: "invite", GroupID: groupEveryday, Args: cobra.NoArgs,
		Short: "Make a link that lets one person into a pack",
		RunE: func(*cobra.Command, []string) error {
			trial := req
			trial.Preview = true
			err := preview(a, api.Invite, trial, func(i node.Invitation) error {
				return a.confirm("Whoever uses the link joins %s as %s, and can read all that was ever shared there: %s so far. Make it?",
					a.bold("%s", i.Pack), i.Role, count(i.Items, "item"))
			})
			if err != nil {
				return err
			}
			invite, err := call(a, api.Invite, req)
			if err != nil {
				return err
			}
			if err := a.print(invite, func() { a.showInvite(invite) }); err != nil || !wait {
				return err
			}
			return a.aside(func() error { return a.awaitJoin(invite.ID) })
		},
	}
	cmd.Flags().StringVar(&req.Pack, "pack", "", "the pack to share")
	cmd.Flags().StringVar(&req.Role, "role", "writer", "reader, writer or admin")
	cmd.Flags().Var(when{at: &req.Expires}, "expires", "when the link stops working (default 7d)")
	cmd.Flags().BoolVar(&wait, "wait", false, "stay until the link is used, and show by whom")
	cmd.AddCommand(&cobra.Command{
		Use: "list", Short: "List this device's invites, and who used them", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return run(a, api.ListInvites, struct{}{}, func(list node.Invitations) {
				for _, i := range list.Invites {
					a.say("%s  %s, %s: %s", a.bold("%s", i.ID), i.Pack, i.Role, inviteState(i))
				}
				if len(list.Invites) == 0 {
					a.say("This device has made no invites.")
				}
			})
		},
	}, &cobra.Command{
		Use: "cancel ID|LINK", Short: "End an invite", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return run(a, api.CancelInvite, args[0], func(i node.Invitation) {
				a.say("Invite %s no longer works.", i.ID)
				if i.Fingerprint != "" {
					a.say("%s has already used it, and stays in %s unless you run `kith member remove`.", who(i.Name, i.Fingerprint), i.Pack)
				}
			})
		},
	})
	return cmd
}

func inviteState(i node.Invitation) styled {
	switch i.State {
	case "open":
		return sprintf("open until %s", moment(i.Expires))
	case "used":
		return sprintf("used by %s, fingerprint %s", i.Name, i.Fingerprint)
	}
	return sprintf("%s", i.State)
}

func (a *app) showInvite(i node.Invitation) {
	a.showQR(i.Link)
	a.say("Send this privately to the one person that you are inviting to %s, as %s:\n", a.bold("%s", i.Pack), i.Role)
	a.say("kith join %s\n", i.Link)
	a.say("It works once, until %s, while kith runs on this device. They get the pack's whole history.", moment(i.Expires))
	if !i.Relayed {
		a.say("They must be able to reach this device, as on the same network or VPN. If not, see `kith relay --help`.")
	}
	a.say("`kith invite list` will show their name and fingerprint.")
}

// showQR draws a link for a camera, if stdout is a terminal with room for it.
func (a *app) showQR(link string) {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return
	}
	// Links are read in either case, and capitals pack tighter.
	code, err := qrcode.New(strings.ToUpper(link), qrcode.Low)
	if err != nil || len(code.Bitmap()) > width {
		return
	}
	for line := range strings.Lines(code.ToSmallString(false)) {
		a.say("%s", a.style("97;40", "%s", strings.TrimSuffix(line, "\n")))
	}
}

func (a *app) awaitJoin(id string) error {
	a.say("Waiting for them. Ctrl-C stops the wait, and the link stays good.")
	if err := a.out.Flush(); err != nil {
		return err
	}
	for {
		list, err := call(a, api.ListInvites, struct{}{})
		if err != nil {
			return err
		}
		if n := slices.IndexFunc(list.Invites, func(i node.Invitation) bool { return i.ID == id && i.State != "open" }); n >= 0 {
			i := list.Invites[n]
			if i.State != "used" {
				return fmt.Errorf("nobody joined: the invite is %s", i.State)
			}
			a.say("%s joined %s. Check with them that their fingerprint is %s.", i.Name, i.Pack, a.bold("%s", i.Fingerprint))
			return nil
		}
		select {
		case <-a.ctx.Done():
			return nil
		case <-time.After(250 * time.Millisecond):
		}
	}
}
