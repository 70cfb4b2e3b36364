package node

import (
	"cmp"
	"context"
	"errors"

	"kith/node/feed"
	"kith/ontology"
)

// ImportRequest names files and folders, and where their passages go.
type ImportRequest struct {
	Paths []string `json:"paths,omitempty"`
	Pack  string   `json:"pack,omitempty"`
	// Tier is information, the default, or claim, or data for what is only evidence.
	Tier string `json:"tier,omitempty"`
}

// Imported counts passages.
type Imported = feed.Tally

// Import reads files into a pack with this process's rights, so no way in offers
// it: a caller elsewhere runs [feed.Run] itself, on [Sources] and [Take].
func Import(ctx context.Context, s *Session, req ImportRequest) (Imported, error) {
	tally, err := feed.Run(ctx, feed.Sink{
		Known: func(ctx context.Context, paths []string) ([]feed.Source, error) {
			list, err := Sources(ctx, s, ImportRequest{paths, req.Pack, req.Tier})
			return list.Sources, err
		},
		Take: func(ctx context.Context, parts []feed.Part, more bool) (feed.Tally, error) {
			return Take(ctx, s, TakeRequest{parts, req.Pack, req.Tier, more})
		},
	}, req.Paths, nil)
	return tally, errors.Join(err, tally.Err())
}

func importTerms(s *Session, packName, tierName string) (ontology.PackID, ontology.Tier, error) {
	tier, err := ontology.ParseTier(cmp.Or(tierName, ontology.Information.String()))
	if err != nil || tier.Reviewed() {
		return ontology.PackID{}, 0, Usage.Errorf("an import makes information or claims, not %q", tierName)
	}
	pack, err := s.packToWrite(packName)
	if err != nil {
		return ontology.PackID{}, 0, err
	}
	return pack.ID, tier, nil
}

// SourceList holds imported files.
type SourceList struct {
	Sources []feed.Source `json:"sources"`
}

// Sources lists the files that the caller imported into a pack, at or under some paths.
func Sources(_ context.Context, s *Session, req ImportRequest) (SourceList, error) {
	list := SourceList{Sources: []feed.Source{}}
	pack, tier, err := importTerms(s, req.Pack, req.Tier)
	if err != nil {
		return list, err
	}
	err = s.store.Scan(sourcePrefix, func(_, value []byte) error {
		var r sourceRecord
		err := ontology.Decode(value, &r)
		if r.Pack == pack && r.Agent == s.viewer.Agent && r.Path != "" && feed.Under(r.Path, req.Paths) {
			if r.Tier < tier {
				r.Changed = 0
			}
			list.Sources = append(list.Sources, r.Source)
		}
		return err
	})
	return list, err
}
