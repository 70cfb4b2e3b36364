package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(deviceCommand) }

func deviceCommand(a *app) *cobra.Command {
	list := func(*cobra.Command, []string) error { return run(a, api.ListDevices, struct{}{}, a.showOwnDevices) }
	cmd := &cobra.Command{
		Use: "device", GroupID: groupPeople, Args: cobra.NoArgs, RunE: list,
		Short: "Link, list and revoke your own devices",
	}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List your devices", Args: cobra.NoArgs, RunE: list},
		deviceLinkCommand(a), deviceJoinCommand(a), deviceRevokeCommand(a), deviceRecoverCommand(a),
		&cobra.Command{
			Use: "dismiss ID...", Short: "Stop showing a warning that you have dealt with", Args: cobra.MinimumNArgs(1),
			RunE: func(_ *cobra.Command, args []string) error {
				if err := a.confirm("Stop showing %s, on all of your devices?", count(len(args), "warning")); err != nil {
					return err
				}
				return run(a, api.Dismiss, args, a.showOwnDevices)
			},
		})
	return cmd
}

func (a *app) showOwnDevices(list node.Devices) {
	a.showDeviceLines(list.Devices)
	if len(list.Warnings) > 0 {
		a.say("")
	}
	a.listWarnings(list.Warnings)
}

func (a *app) showDeviceLines(devices []node.Device) {
	for _, d := range devices {
		var notes []string
		note := func(holds bool, text string) {
			if holds {
				notes = append(notes, text)
			}
		}
		note(d.This, "this device")
		note(d.Main, "main")
		note(d.Revoked, "revoked")
		note(d.Older && !d.Revoked, "from before the recovery")
		note(d.Succeeds != "", "a copy of "+short(d.Succeeds))
		a.say("%s  %s  %s", a.bold("%s", d.ID), cmp.Or(d.Label, "(linked, never seen)"), a.dim("%s", strings.Join(notes, " · ")))
	}
}

// showWarnings shows the first few, where they are not what was asked for.
func (a *app) showWarnings(warnings []node.Warning) {
	const few = 5
	if a.listWarnings(warnings[:min(len(warnings), few)]); len(warnings) > few {
		a.say("`kith device list` shows %d more.\n", len(warnings)-few)
	}
}

func (a *app) listWarnings(warnings []node.Warning) {
	for _, w := range warnings {
		a.say("%s", a.warn("%s", w.Message))
		if w.Command != "" {
			a.say("    %s", w.Command)
		}
		a.say("%s\n", a.dim("`kith device dismiss %s` hides this.", w.ID))
	}
}

func deviceLinkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "link", Short: "Make a link that adds a device of your own", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			err := preview(a, api.LinkDevice, true, func(node.Invitation) error {
				return a.confirm("Whoever uses the link becomes you: they get all of your packs and claims, and can act in your name. Make it?")
			})
			if err != nil {
				return err
			}
			return run(a, api.LinkDevice, false, func(i node.Invitation) {
				a.showQR(i.Link)
				a.say("On your other device, and never anyone else's, run:\n\nkith device join %s\n", i.Link)
				a.say("It works once, until %s, while kith runs here. `kith invite cancel %s` ends it sooner.", moment(i.Expires), i.ID)
			})
		},
	}
}

func deviceJoinCommand(a *app) *cobra.Command {
	var token bool
	cmd := &cobra.Command{
		Use: "join LINK", Short: "Make this one of your devices, with a link from your main one", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			link := strings.Join(args, " ") // a wrapped link comes in pieces
			home, err := node.FindHome()
			if err != nil {
				return err
			}
			if home.Exists() {
				if err := a.confirm("This home keeps what it holds, and takes a new key from your main device. Go ahead?"); err != nil {
					return err
				}
				return run(a, api.Relink, link, func(c node.Created) { a.say("This is now device %s of %s.", a.bold("%s", c.Device), c.Name) })
			}
			created, err := node.JoinDevice(a.ctx, home, link, token, a.confirmLinker)
			if created.Home == "" {
				return err
			}
			return errors.Join(err, a.openHome(home, created, func() {
				a.welcome(created)
				a.say("\nYour packs, claims and decisions now follow you here. `kith connect` wires in this device's agents.")
			}))
		},
	}
	cmd.Flags().BoolVar(&token, "token", false, "also make a token that stands in for you in the new home, for scripts")
	return cmd
}

func (a *app) confirmLinker(l node.Linker) error {
	return a.confirm("The link is from %s, fingerprint %s, on %s. All that is remembered here will go there. Is that you?", l.Name, a.bold("%s", l.Fingerprint), l.Label)
}

// openHome announces a home that has peers, and starts its daemon so that they find it.
func (a *app) openHome(home node.Home, answer any, show func()) error {
	err := a.print(answer, show)
	_, started := api.ListPacks.Call(a.ctx, api.NewClient(home, node.Caller{}), struct{}{})
	return errors.Join(err, started)
}

func deviceRevokeCommand(a *app) *cobra.Command {
	var req node.RevokeDeviceRequest
	cmd := &cobra.Command{
		Use: "revoke DEVICE", Short: "Put a lost or stolen device out of all of your packs, for good", Args: cobra.MaximumNArgs(1),
		Long: `Put a device out of all of your packs, for good. Run it on your main device.

What this device holds of the other's entries stays, and all else that it signs is void.
If a thief's entries have already come here, --since voids those too.
Copies of one home go out together. To revoke a main device or a copy of one,
first run "kith device recover".`,
		RunE: func(_ *cobra.Command, args []string) error {
			req.Device, req.Preview = strings.Join(args, ""), true
			err := preview(a, api.RevokeDevice, req, func(r node.Revoked) error {
				a.showDeviceLines(r.Devices)
				if r.Voided > 0 {
					a.say("%s", a.warn("This voids %s already here.", count(int(r.Voided), "entry")))
				}
				if len(r.Behind) > 0 {
					a.say("%s", a.warn("This device may be behind on %s. What it has not received from them will be void.", strings.Join(r.Behind, ", ")))
				}
				if req.Older {
					a.say("First link each device that you still have, or its claims and settings will be void.")
				}
				return a.confirm("This cannot be undone. Revoke them?")
			})
			if req.Preview = false; err != nil {
				return err
			}
			return run(a, api.RevokeDevice, req, func(r node.Revoked) {
				a.showOwnDevices(node.Devices{Devices: r.Devices, Warnings: r.Warnings})
				a.say("Revoked. Each member stops sharing with them on hearing of it.")
			})
		},
	}
	cmd.Flags().BoolVar(&req.Older, "older", false, "every device from before you last used the recovery code")
	cmd.Flags().Var(when{at: &req.Since, past: true}, "since", "also void what it wrote from this date, or in this last while")
	return cmd
}

func deviceRecoverCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "recover", Short: "Make this your main device, with your recovery code", Args: cobra.NoArgs,
		Long: `Make this your main device, with your recovery code. The code is asked for, or read from KITH_RECOVERY_CODE.

With no device left, use "kith restore" if you have a backup, or else "kith init --recover".`,
		RunE: func(*cobra.Command, []string) error {
			if home, err := node.FindHome(); err == nil && !home.Exists() {
				return errors.New("there is no kith home here; use `kith restore` if you have a backup, or else `kith init --recover`")
			}
			code, err := a.recoveryCode()
			if err != nil {
				return err
			}
			return run(a, api.Recover, code, func(list node.Devices) {
				a.say("This is now your main device.\n")
				a.showOwnDevices(list)
			})
		},
	}
}

func (a *app) initRecovered(home node.Home, name string, token bool) error {
	code, err := a.recoveryCode()
	if err != nil {
		return err
	}
	created, err := node.InitRecovered(home, name, code, token)
	if err != nil {
		return err
	}
	return a.print(created, func() {
		a.welcome(created)
		a.say("\nJoin each of your packs with an invite from one of its admins: you keep your rank.")
		a.say("Then put your lost devices out, with `kith device revoke --older`.")
	})
}
