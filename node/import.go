package node

import (
	"context"
	"fmt"
	"os"
	"slices"

	"kith/node/capture"
	"kith/node/replica"
	"kith/ontology"
)

// ImportRequest names files by their absolute paths.
type ImportRequest struct {
	Paths []string `json:"paths"`
	Pack  string   `json:"pack,omitempty"`
	// Tier is information, the default, or claim.
	Tier string `json:"tier,omitempty"`
}

// Imported counts items.
type Imported struct {
	Added     int `json:"added"`
	Unchanged int `json:"unchanged"`
}

// Import reads files into a pack. Importing again adds only what is new.
func Import(ctx context.Context, s *Session, req ImportRequest) (Imported, error) {
	var out Imported
	tier := ontology.Information
	if req.Tier != "" {
		var err error
		if tier, err = ontology.ParseTier(req.Tier); err != nil || tier != ontology.Information && tier != ontology.Claim {
			return out, Usage.Errorf("an import makes information or claims, not %q", req.Tier)
		}
	}
	pack, err := s.packToWrite(req.Pack)
	if err != nil {
		return out, err
	}
	for _, path := range req.Paths {
		bodies, err := readItems(s, path, pack.ID)
		if err != nil {
			return out, fmt.Errorf("%s: %w", path, err)
		}
		for batch := range slices.Chunk(bodies, batchSize) {
			if err := ctx.Err(); err != nil {
				return out, err
			}
			if err := s.update(func(tx *replica.Tx) error { return out.add(s, tx, pack.ID, tier, batch) }); err != nil {
				return out, err
			}
		}
	}
	return out, nil
}

func readItems(s *Session, path string, pack ontology.PackID) ([]ontology.Body, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var bodies []ontology.Body
	for p, err := range capture.JSONL(file) {
		if err != nil {
			return nil, err
		}
		it := ontology.Item{Text: p.Text, Why: p.Why, Ref: p.Ref, Thread: p.Thread, Turn: uint32(p.Turn), Speaker: p.Speaker, At: millis(p.At), Agent: s.viewer.Agent}
		// The same line gets the same id, so it is added once, and stays forgotten once forgotten.
		salt := s.view.Identity.Blind("import", append(ontology.Encode(&it), pack[:]...))
		it.Salt = [16]byte(salt[:])
		body, err := s.author(it)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Place, err)
		}
		bodies = append(bodies, body)
	}
	return bodies, nil
}

func (out *Imported) add(s *Session, tx *replica.Tx, pack ontology.PackID, tier ontology.Tier, bodies []ontology.Body) error {
	var targets []ontology.Target
	seen := map[ontology.ID]bool{}
	for i := range bodies {
		rec, err := tx.Record(bodies[i].ID)
		if err != nil {
			return err
		}
		known := rec.Forgotten() || slices.ContainsFunc(rec.Standings, func(st ontology.Standing) bool { return st.Tier >= tier })
		if !known && !seen[rec.ID] {
			targets, seen[rec.ID] = append(targets, ontology.Target{Item: rec.ID}), true
		}
	}
	out.Added, out.Unchanged = out.Added+len(targets), out.Unchanged+len(bodies)-len(targets)
	if tier == ontology.Claim {
		return s.claim(tx, pack, targets, bodies...)
	}
	act := ontology.Act{Targets: targets, Pack: pack, Tier: tier, Agent: s.viewer.Agent, Via: s.via}
	return tx.Act(tx.Local(), ontology.Capture, act, bodies...)
}
