package cli

import (
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/cmd/internal/service"
	"kith/node"
)

func init() {
	register(serviceCommand)
	if len(os.Args) > 1 {
		cobra.MousetrapHelpText = "" // or it would refuse what Explorer runs at login, and for a link
	}
}

func thisService() (service.Setup, error) {
	home, err := node.FindHome()
	if err != nil {
		return service.Setup{}, err
	}
	k, err := thisKith()
	if err != nil {
		return service.Setup{}, err
	}
	return service.For(runtime.GOOS, service.Kith{Program: k.Program, Env: k.Env, Log: api.LogFile(home)})
}

func serviceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "service", GroupID: groupNode, Short: "Start kith at login, and open kith:// links"}
	add := func(use, short string, act func(service.Setup) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
			setup, err := thisService()
			if err == nil {
				err = act(setup)
			}
			if err != nil {
				return err
			}
			st := setup.Status(a.ctx)
			return a.print(st, func() { a.showService(st) })
		}})
	}
	add("install", "Start kith now and at each login", a.installService)
	add("uninstall", "Undo install; your memory stays", func(s service.Setup) error { return s.Uninstall(a.ctx) })
	add("status", "Show whether kith starts at login", func(service.Setup) error { return nil })
	return cmd
}

func (a *app) installService(setup service.Setup) error {
	if _, err := a.connect(); err != nil { // there must be a home
		return err
	}
	return a.aside(func() error {
		for _, change := range setup.Changes() {
			a.say("%s", a.dim("%s", change))
		}
		if err := a.confirm("Make these changes?"); err != nil {
			return err
		}
		warnings, err := setup.Install(a.ctx)
		for _, warning := range warnings {
			a.say("%s", a.warn("%s", warning))
		}
		if err == nil && setup.Note != "" {
			a.say("%s", setup.Note)
		}
		return err
	})
}

func (a *app) showService(st service.Status) {
	switch {
	case !st.Installed:
		a.say("kith does not start at login. `kith service install` sets that up.")
	case !st.Current:
		a.say("%s starts another kith at login, or with other settings. `kith service install` makes it this one.", st.Manager)
	case st.Running:
		a.say("%s runs kith now, and starts it at login.", st.Manager)
	default:
		a.say("%s starts kith at login.", st.Manager)
	}
}
