package node

import (
	"context"

	"kith/node/replica"
	"kith/ontology"
)

// CountTiers counts what the caller can recall, in each tier.
func CountTiers(_ context.Context, s *Session, _ struct{}) (map[ontology.Tier]int, error) {
	counts := map[ontology.Tier]int{}
	for tier := ontology.Information; tier <= ontology.Wisdom; tier++ {
		counts[tier] = s.view.Count(func(c *replica.Class) bool {
			st, sight := s.viewer.Best(c.Standings)
			return sight == ontology.Recallable && st.Tier == tier
		})
	}
	return counts, nil
}
