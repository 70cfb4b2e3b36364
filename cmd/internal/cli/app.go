package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/ontology"
)

// An app is one run of the program.
type app struct {
	ctx     context.Context
	out     *bufio.Writer
	json    bool
	running bool
	// terminal is set if stdin is one, which is how a person shows that they are there.
	terminal bool
	token    string
	colour   bool
	client   *api.Client
}

func newApp() *app {
	return &app{
		ctx:      context.Background(),
		out:      bufio.NewWriter(os.Stdout),
		terminal: term.IsTerminal(int(os.Stdin.Fd())) && os.Getenv(node.GateVariable) == "",
		token:    strings.TrimSpace(os.Getenv("KITH_TOKEN")),
		colour:   term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// caller says who runs this command.
func (a *app) caller() node.Caller {
	c := node.Caller{Token: a.token}
	c.Dir, _ = os.Getwd() // a folder that is gone is tied to no pack
	if a.terminal {
		c.Present = ontology.ViaTerminal
	}
	return c
}

// connect returns the way to the daemon. Where there is no home, it offers a person one.
func (a *app) connect() (*api.Client, error) {
	if a.client != nil {
		return a.client, nil
	}
	if socket := os.Getenv(node.GateVariable); socket != "" {
		a.client = api.NewGateClient(socket, a.caller())
		return a.client, nil
	}
	home, err := node.FindHome()
	if err != nil {
		return nil, err
	}
	if !home.Exists() {
		if !a.terminal || a.json {
			return nil, api.NoHome(home)
		}
		if err := a.offerHome(home); err != nil {
			return nil, err
		}
	}
	a.client = api.NewClient(home, a.caller())
	return a.client, nil
}

// call runs a use case in the daemon.
func call[In, Out any](a *app, op api.Op[In, Out], in In) (Out, error) {
	client, err := a.connect()
	if err != nil {
		var none Out
		return none, err
	}
	return op.Call(a.ctx, client, in)
}

// run runs a use case and prints its answer: as JSON if that was asked for, or else with show.
func run[In, Out any](a *app, op api.Op[In, Out], in In, show func(Out)) error {
	out, err := call(a, op, in)
	if err != nil {
		return err
	}
	return a.print(out, func() { show(out) })
}

// asks reports whether an act must be confirmed at the terminal. A token is its own confirmation.
func (a *app) asks() bool { return a.terminal && a.token == "" }

var errDeclined = errors.New("nothing was changed")

// confirm has the person agree to an act, where [app.asks]. With neither
// terminal nor token it passes, and the daemon refuses the act.
func (a *app) confirm(format string, args ...any) error {
	if !a.asks() {
		return nil
	}
	answer, err := a.ask(format+" [y/N] ", args...)
	if err == nil && !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return errDeclined
	}
	return err
}

// preview runs a use case in its harmless form, and lets show put the answer to
// the person and ask them. It does nothing where nobody is asked.
func preview[In, Out any](a *app, op api.Op[In, Out], in In, show func(Out) error) error {
	if !a.asks() {
		return nil
	}
	out, err := call(a, op, in)
	if err != nil {
		return err
	}
	return a.aside(func() error { return show(out) })
}

// completePacks completes a pack's name, from a home that exists.
func (a *app) completePacks(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	a.terminal = false
	packs, _ := call(a, api.ListPacks, struct{}{})
	var names []cobra.Completion
	for _, p := range packs.Packs {
		names = append(names, p.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
