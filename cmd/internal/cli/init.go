package cli

import (
	"cmp"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(initCommand) }

func initCommand(a *app) *cobra.Command {
	var name string
	var token, recovering bool
	cmd := &cobra.Command{
		Use: "init", GroupID: groupEveryday, Args: cobra.NoArgs,
		Short: "Make your keys and this device's home",
		RunE: func(*cobra.Command, []string) error {
			home, err := node.FindHome()
			if err != nil {
				return err
			}
			if name == "" && !home.Exists() {
				if name, err = a.askName(); err != nil {
					return err
				}
			}
			if recovering {
				return a.initRecovered(home, cmp.Or(name, userName()), token)
			}
			created, err := node.Init(home, cmp.Or(name, userName()), token)
			if err != nil {
				return err
			}
			return a.print(created, func() {
				a.welcome(created)
				a.say("\nNext: `kith connect` wires in your agents, and `kith pack create NAME` starts a pack to share.")
			})
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the name that your teammates will see")
	cmd.Flags().BoolVar(&token, "token", false, "also make a token that stands in for you, for scripts")
	cmd.Flags().BoolVar(&recovering, "recover", false, "be the person whose recovery code you have, with no device and no backup left")
	return cmd
}

func userName() string {
	if u, err := user.Current(); err == nil {
		full, _, _ := strings.Cut(u.Name, ",")
		return cmp.Or(full, u.Username, "me")
	}
	return "me"
}

func (a *app) askName() (string, error) {
	if !a.terminal {
		return userName(), nil
	}
	name, err := a.ask("Your name, as teammates will see it [%s]: ", userName())
	return cmp.Or(name, userName()), err
}

func (a *app) welcome(c node.Created) {
	a.say("Welcome, %s. Your fingerprint is %s, and this device's home is %s.", c.Name, a.bold("%s", c.Person), c.Home)
	if c.RecoveryCode != "" {
		a.say("\nYour recovery code is\n\n    %s\n", a.bold("%s", c.RecoveryCode))
		a.say("Write it down, and keep it off this device. It is not shown again.")
		a.say("It replaces a lost device, and whoever has it can act as you.")
	}
	if c.Token != "" {
		a.say("\nFor scripts that act as you, and never for an agent's shell:\n\n    KITH_TOKEN=%s", c.Token)
	}
}

// offerHome makes a home for a person who ran some other command first.
func (a *app) offerHome(home node.Home) error {
	return a.aside(func() error {
		answer, err := a.ask("There is no kith home at %s. Make one? [y/N] ", home)
		if err != nil || !strings.HasPrefix(strings.ToLower(answer), "y") {
			return api.NoHome(home)
		}
		name, err := a.askName()
		if err != nil {
			return err
		}
		created, err := node.Init(home, name, false)
		if err == nil {
			a.welcome(created)
			a.say("")
		}
		return err
	})
}
