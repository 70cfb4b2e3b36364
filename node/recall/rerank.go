package recall

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

const (
	rerankDepth  = 24
	rerankWeight = 0.25 // of the best score
)

// rerank adds a second model's opinion to the first hits. It adds to the
// score and does not replace it, because that model sees no neighbour
// or date.
func (x *Index) rerank(ctx context.Context, r Reranker, query string, hits []Hit) {
	if hits = hits[:min(len(hits), rerankDepth)]; len(hits) < 2 {
		return
	}
	x.models.rerank.try(ctx, func(ctx context.Context) error {
		docs := make([]uint32, len(hits))
		for i, h := range hits {
			docs[i] = h.Doc
		}
		texts, err := x.models.textsOf(ctx, docs, withSpeaker)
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
		best := hits[0].Score
		for i, score := range scores {
			if share := rerankWeight * best * min(score, 1); share > 0 {
				hits[i].Score += share
				hits[i].Parts = append(hits[i].Parts, Part{"reranker", share})
			}
		}
		slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
		return nil
	})
}

func withSpeaker(d Doc) string {
	if d.Speaker == "" {
		return d.Text
	}
	return d.Speaker + ": " + d.Text
}
