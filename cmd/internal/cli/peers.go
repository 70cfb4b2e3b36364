package cli

import (
	"time"

	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(peersCommand) }

func peersCommand(a *app) *cobra.Command {
	var pack string
	cmd := &cobra.Command{
		Use: "peers", GroupID: groupPeople, Args: cobra.NoArgs,
		Short: "Show who is connected, who is behind, and why someone cannot be reached",
		RunE:  func(*cobra.Command, []string) error { return run(a, api.Peers, pack, a.showPeers) },
	}
	cmd.Flags().StringVar(&pack, "pack", "", "only this pack")
	return cmd
}

func (a *app) showPeers(n node.Network) {
	switch {
	case n.Problem != "":
		a.say("%s", a.warn("This device %s.", n.Problem))
	case n.Listening == "":
		a.say("Nothing listens for peers until you run `kith invite` or `kith join`.")
	default:
		a.say("%s", a.dim("Listening on %s (KITH_NETWORK=%s).", n.Listening, n.Mode))
	}
	for _, pack := range n.Packs {
		a.say("\n%s: %s", a.bold("%s", pack.Name), syncSummary(pack))
		for _, p := range pack.Peers {
			a.say("  %s: %s; %s", peerName(p), reach(p.Contact), standing(p))
			if p.Unreachable != "" {
				a.say("    %s", a.dim("%s", p.Unreachable))
			}
			a.showFaults("    ", p)
		}
		for _, r := range pack.Relays {
			a.say("  the relay at %s: %s", r.Where, a.relayState(r))
		}
	}
}

// showSync is the network's part of `kith status`: a line for each shared pack, and whatever is wrong.
func (a *app) showSync(n node.Network) {
	if n.Problem != "" {
		a.say("%s", a.warn("This device %s.", n.Problem))
	}
	for _, pack := range n.Packs {
		summary := syncSummary(pack)
		if pack.Connected < pack.Devices {
			summary += "; `kith peers` says more"
		}
		a.say("%s: %s.", pack.Name, summary)
		for _, p := range pack.Peers {
			a.showFaults("  ", p)
		}
		for _, r := range pack.Relays {
			if r.Unreachable != "" || r.Fault != "" {
				a.say("  The relay at %s: %s", r.Where, a.relayState(r))
			}
		}
	}
}

func (a *app) showFaults(indent string, p node.Peer) {
	if p.Fault != "" {
		a.say("%s%s", indent, a.warn("%s %s.", peerName(p), p.Fault))
	}
	if p.Refused != "" {
		a.say("%s%s", indent, a.warn("From %s, this was not taken: %s.", peerName(p), p.Refused))
	}
}

func peerName(p node.Peer) styled {
	if p.You {
		return sprintf("your %s (%s)", p.Label, short(p.Device))
	}
	return sprintf("%s on %s", who(p.Name, p.Fingerprint), p.Label)
}

func syncSummary(p node.PackSync) styled {
	others := count(p.Devices, "other device")
	switch {
	case p.Coming > 0:
		return progress(p)
	case p.Devices == 0:
		return "no other devices yet"
	case p.Connected == 0:
		return sprintf("%s, not connected now", others)
	case p.Agreed == p.Devices:
		return sprintf("in sync with %s", others)
	}
	return sprintf("connected to %d of %s, in sync with %d", p.Connected, others, p.Agreed)
}

func progress(p node.PackSync) styled {
	all := p.Entries + p.Coming
	return sprintf("catching up, %d of %d entries (%d%%)", p.Entries, all, 100*p.Entries/all)
}

func reach(c node.Contact) styled {
	switch {
	case c.Relayed:
		return sprintf("connected through the relay at %s", c.Addr)
	case c.Connected:
		return sprintf("connected directly, at %s", c.Addr)
	case c.LastSeen.IsZero():
		return "not connected, and never seen"
	}
	return sprintf("not connected, last seen %s", moment(c.LastSeen))
}

func standing(p node.Peer) styled {
	var state styled
	switch ahead, behind := count(int(p.Ahead), "entry"), count(int(p.Behind), "entry"); {
	case p.Compared.IsZero():
		return "not compared since kith started"
	case p.Agreed:
		state = "in sync"
	case p.Ahead > 0 && p.Behind > 0:
		state = sprintf("%s ahead of you and %s behind", ahead, behind)
	case p.Ahead > 0:
		state = sprintf("%s ahead of you", ahead)
	case p.Behind > 0:
		state = sprintf("%s behind you", behind)
	default:
		state = "on another branch of a log"
	}
	if !p.Connected && time.Since(p.Compared) > time.Minute {
		state += sprintf(", as far as was known at %s", moment(p.Compared))
	}
	return state
}

func (a *app) relayState(r node.Relay) styled {
	switch {
	case r.Unreachable != "":
		return a.warn("cannot be used: %s", r.Unreachable)
	case !r.Connected:
		return reach(r.Contact)
	case r.Fault != "":
		return a.warn("connected, but %s", r.Fault)
	case r.Waiting > 0:
		return sprintf("connected; leaving mail for %s", count(r.Waiting, "device"))
	}
	return "connected; all mail is there"
}
