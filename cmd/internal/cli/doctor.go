package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/cmd/internal/connect"
	"kith/node"
)

func init() { register(doctorCommand) }

type diagnosis struct {
	OK       bool           `json:"ok"`
	Checks   []node.Check   `json:"checks"`
	Repaired *node.Repaired `json:"repaired,omitempty"`
}

func doctorCommand(a *app) *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use: "doctor", GroupID: groupNode, Args: cobra.NoArgs,
		Short: "Check this node, and say how to fix what is wrong",
		RunE: func(*cobra.Command, []string) error {
			home, err := node.FindHome()
			if err != nil {
				return err
			} else if !home.Exists() {
				return api.NoHome(home)
			}
			var d diagnosis
			if repair {
				if d.Repaired, err = a.repair(home); err != nil {
					return err
				}
			}
			d.Checks = slices.Concat(a.checkDaemon(home), checkClients(), a.checkService())
			d.OK = !slices.ContainsFunc(d.Checks, func(c node.Check) bool { return !c.OK })
			if err := a.print(d, func() { a.showDiagnosis(d) }); err != nil || d.OK {
				return err
			}
			return exitStatus(1)
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "rebuild the index and all derived state, and ask members for what is damaged")
	return cmd
}

func (a *app) repair(home node.Home) (*node.Repaired, error) {
	var done node.Repaired
	return &done, api.Alone(a.ctx, home, func() (err error) {
		done, err = node.Repair(a.ctx, home)
		return err
	})
}

func (a *app) checkDaemon(home node.Home) []node.Check {
	checks, err := call(a, api.Examine, struct{}{})
	if err != nil {
		return []node.Check{node.Failed("daemon", "if its data is damaged, "+node.RepairAdvice+"; its log is "+api.LogFile(home), "%v", err)}
	}
	return append([]node.Check{node.Passed("daemon", "it answers")}, checks...)
}

// checkClients takes it for a choice if a client is not connected at all.
func checkClients() []node.Check {
	k, err := thisKith()
	clients, _ := connect.Clients() // with no HOME there are none
	var checks []node.Check
	var wired, others []string
	for _, c := range clients {
		if err != nil || !c.Installed() {
			continue
		}
		missing, err := c.Connect(k)
		present, _ := c.Disconnect() // it reads the same files
		switch fix := fmt.Sprintf("run `kith connect %s`", c.Name); {
		case err != nil:
			checks = append(checks, node.Failed("clients", fix, "%s: %v", c.Title, err))
		case len(present) == 0:
			others = append(others, c.Title)
		case len(missing) > 0:
			checks = append(checks, node.Failed("clients", fix, "%s starts another kith, or lacks a part: %s", c.Title, missing[0].Path))
		default:
			wired = append(wired, c.Title)
		}
	}
	if len(wired) > 0 {
		checks = append(checks, node.Passed("clients", "connected: %s", strings.Join(wired, ", ")))
	}
	if len(others) > 0 {
		checks = append(checks, node.Passed("clients", "`kith connect` would add: %s", strings.Join(others, ", ")))
	}
	if checks == nil {
		return []node.Check{node.Passed("clients", "none found")}
	}
	return checks
}

func (a *app) checkService() []node.Check {
	setup, err := thisService()
	if err != nil {
		return nil
	}
	switch st := setup.Status(a.ctx); {
	case !st.Installed:
		return []node.Check{node.Passed("service", "not installed; `kith service install` starts kith at login")}
	case !st.Current:
		return []node.Check{node.Failed("service", "run `kith service install`", "it starts another kith, or with other settings")}
	default:
		return []node.Check{node.Passed("service", "%s starts kith at login", st.Manager)}
	}
}

func (a *app) showDiagnosis(d diagnosis) {
	if r := d.Repaired; r != nil {
		a.say("Rebuilt from %s.", count(r.Entries, "entry"))
		if r.LostEntries+r.LostTexts > 0 {
			a.say("Damaged: %s and %s. kith asks members and your other devices for them.", count(r.LostEntries, "entry"), count(r.LostTexts, "text"))
		}
		if r.Unreadable > 0 {
			a.say("Part of the store was unreadable. If a token or an imported file is gone, make or import it again.")
		}
		a.say("")
	}
	for _, c := range d.Checks {
		if c.OK {
			a.say("ok   %-8s %s", c.Name, a.dim("%s", oneLine(c.Detail)))
		} else {
			a.say("%s %-8s %s\n              Fix: %s", a.warn("FAIL"), c.Name, oneLine(c.Detail), c.Fix)
		}
	}
}
