package web

import (
	"errors"
	"math"

	"kith/node"
	"kith/ontology"
)

func init() { page("/stats", showStats) }

// A bar is one row of a chart. Width is its part of the longest, in hundredths.
type bar struct {
	Label string
	Value float64
	Width float64
}

func scaled(bars ...bar) []bar {
	longest := math.SmallestNonzeroFloat64
	for _, b := range bars {
		longest = max(longest, math.Abs(b.Value))
	}
	for i := range bars {
		bars[i].Width = math.Round(math.Abs(bars[i].Value) / longest * 100)
	}
	return bars
}

func showStats(v *visit) (view, error) {
	counts, countErr := call(v, node.CountTiers, struct{}{})
	stats, err := call(v, node.Stats, struct{}{})
	of := func(label string, n int) bar { return bar{Label: label, Value: float64(n)} }
	var tiers []bar
	for tier := ontology.Wisdom; tier >= ontology.Information; tier-- {
		tiers = append(tiers, of(tier.String(), counts[tier]))
	}
	return view{"Use", "stats", "stats", map[string]any{
		"Stats": stats, "Tiers": scaled(tiers...),
		"Use":      scaled(of("recalled", stats.Used), of("never recalled", stats.Items-stats.Used)),
		"Recalls":  scaled(of("answered", stats.Recalls-stats.Empty), of("found nothing", stats.Empty)),
		"Feedback": scaled(of("helpful", stats.Feedback.Helpful), of("unhelpful", stats.Feedback.Unhelpful), of("wrong", stats.Feedback.Wrong)),
	}}, errors.Join(countErr, err)
}
