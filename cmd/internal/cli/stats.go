package cli

import (
	"github.com/spf13/cobra"

	"kith/cmd/internal/api"
	"kith/node"
)

func init() { register(statsCommand) }

func statsCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "stats", GroupID: groupMemory, Args: cobra.NoArgs,
		Short: "Show what is used, what helps, and what it costs in tokens",
		RunE:  func(*cobra.Command, []string) error { return run(a, api.Stats, struct{}{}, a.showStats) },
	}
}

func (a *app) showStats(s node.Statistics) {
	a.say("Recalls   %d on this device, of which %d found nothing", s.Recalls, s.Empty)
	a.say("Items     %d in recall, of which %d were ever served", s.Items, s.Used)
	a.say("Feedback  %d helpful, %d unhelpful, %d wrong", s.Feedback.Helpful, s.Feedback.Unhelpful, s.Feedback.Wrong)
	a.say("Tokens    about %d served, %d a recall, from sources of %d", s.TokensServed, s.TokensServed/max(s.Recalls, 1), s.TokensOfSources)
	for _, list := range []struct {
		title string
		items []node.Rated
	}{{"Most used", s.MostUsed}, {"Most helpful", s.MostHelpful}, {"Least helpful", s.LeastHelpful}} {
		if len(list.items) > 0 {
			a.say("\n%s", a.bold("%s", list.title))
		}
		for _, r := range list.items {
			a.say("%s  %s", a.bold("%s", short(r.ID)), a.dim("served %s, utility %+.2f", count(r.Served, "time"), r.Utility))
			a.say("  │ %.100s", oneLine(r.Text))
		}
	}
}
