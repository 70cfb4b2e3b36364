package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
	"kith/sandbox/confine"
)

func init() { register(runCommand) }

func runCommand(a *app) *cobra.Command {
	var caller node.Caller
	var policy confine.Policy
	cmd := &cobra.Command{
		Use: "run --agent NAME [--pack P]... -- COMMAND...", GroupID: groupAgents, Args: cobra.MinimumNArgs(1),
		Short: "Run an agent in a sandbox, with only the packs that you give it",
		Long: `Run an agent in the system's sandbox. It has this folder, the network, your tools and
its own settings. Inside, kith answers as that agent only. Your keys, your other
files and your terminal are out of its reach.`,
		Example: "  kith run --agent claude --pack team -- claude",
		RunE: func(_ *cobra.Command, args []string) error {
			if caller.Agent == "" {
				return node.Usage.Errorf("name the agent with --agent")
			}
			status, err := a.runConfined(caller, policy, args)
			if err == nil && status != 0 {
				return exitStatus(status)
			}
			return err
		},
	}
	f := cmd.Flags()
	f.SetInterspersed(false)
	f.StringVar(&caller.Agent, "agent", "", "the agent's name")
	f.StringArrayVar(&caller.Packs, "pack", nil, "use only this pack; may be repeated, and the first is where it writes")
	f.BoolVar(&policy.NoNetwork, "no-network", false, "cut the network")
	f.StringArrayVar(&policy.Read, "read", nil, "also let it read this `PATH`")
	f.StringArrayVar(&policy.Write, "write", nil, "also let it change this `PATH`")
	return cmd
}

func (a *app) runConfined(caller node.Caller, policy confine.Policy, args []string) (status int, err error) {
	home, err := node.FindHome()
	if err != nil {
		return 0, err
	}
	client, err := a.connect()
	if err != nil {
		return 0, err
	}
	if _, err := api.ListAgents.Call(a.ctx, client.As(caller), struct{}{}); err != nil {
		return 0, err // a bad name, or a pack outside the agent's grant
	}
	if err := completePolicy(&policy, home, caller.Agent, args[0]); err != nil {
		return 0, err
	}
	if args[0] == "kith" {
		args[0] = policy.Program
	}
	// Signals go to the command, which decides whether they end it.
	ctx, stop := context.WithCancel(context.WithoutCancel(a.ctx))
	defer stop()
	gate, err := api.OpenGate(home, client, api.Running{
		Agent: caller.Agent, Packs: append([]string{}, caller.Packs...), Program: filepath.Base(args[0]),
		Project: policy.Project, Network: !policy.NoNetwork, Started: time.Now().Truncate(time.Second),
	}, stop)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, gate.Close()) }()
	policy.Socket = gate.Socket
	return confine.Run(ctx, policy, confine.Command{Args: args, Env: confinedEnv(policy), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
}

func completePolicy(p *confine.Policy, home node.Home, agent, program string) (err error) {
	for _, path := range slices.Concat(p.Read, p.Write) {
		if _, err := os.Stat(path); err != nil {
			return node.Usage.Errorf("%v; share a path that exists", err)
		}
	}
	if p.Project, err = os.Getwd(); err != nil {
		return err
	}
	if p.Program, err = os.Executable(); err != nil {
		return err
	}
	if p.UserHome, err = os.UserHomeDir(); err != nil {
		return err
	}
	settings, err := confine.Settings(p.UserHome, program, agent)
	p.Write, p.Hide = append(p.Write, settings...), []string{string(home)}
	return err
}

// confinedEnv leaves out kith's variables, several of which hold secrets, and a token under any other name.
func confinedEnv(p confine.Policy) []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "KITH_") && !strings.HasPrefix(v, "KITH_HOME=") || strings.HasPrefix(v, "KITH_RECOVERY_CODE=") ||
			strings.Contains(v, "kith_token_")
	})
	// So that "kith" is found inside, even if it was run by its path.
	return append(env, node.GateVariable+"="+p.Socket, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(p.Program))
}
