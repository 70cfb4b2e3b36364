package recall

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
)

const (
	rerankDepth  = 24
	rerankWeight = 0.5
)

// rerank adds a second model's opinion to the first hits. It adds to the
// score and does not replace it, because that model sees no neighbour,
// speaker or date.
func (x *Index) rerank(ctx context.Context, r Reranker, query string, hits []Hit) {
	if hits = hits[:min(len(hits), rerankDepth)]; len(hits) < 2 {
		return
	}
	x.models.rerank.try(ctx, func(ctx context.Context) error {
		docs := make([]uint32, len(hits))
		for i, h := range hits {
			docs[i] = h.Doc
		}
		texts, err := x.models.textsOf(ctx, docs)
		if err != nil {
			return err
		}
		scores, err := r.Score(ctx, query, texts)
		if err != nil {
			return err
		}
		if len(scores) != len(hits) {
			return fmt.Errorf("the reranker gave %d scores for %d texts", len(scores), len(hits))
		}
		// Scores crowd at 0 and 1; their log odds do not.
		odds := make([]float32, len(scores))
		for i, score := range scores {
			p := min(max(float64(score), 1e-6), 1-1e-6)
			odds[i] = float32(math.Log(p / (1 - p)))
		}
		low, high, best := slices.Min(odds), slices.Max(odds), hits[0].Score
		for i := range hits {
			if share := rerankWeight * best * (odds[i] - low) / (high - low); share > 0 {
				hits[i].Score += share
				hits[i].Parts = append(hits[i].Parts, Part{"reranker", share})
			}
		}
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		return nil
	})
}
