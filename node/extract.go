package node

import (
	"cmp"
	"context"
	"slices"

	"kith/node/capture"
	"kith/node/capture/extract"
	"kith/node/recall"
	"kith/node/replica"
	"kith/ontology"
)

// The limits of extraction.
const (
	maxExtracted    = 20   // claims from one conversation in one pass; its last ones win
	maxKnown        = 6    // memories that a model is shown, to compare with
	maxKnownText    = 400  // bytes of each
	passagesPerCall = 5000 // and then to the end of the conversation
)

// ExtractRequest names a file that the caller has imported.
type ExtractRequest struct {
	Path string `json:"path"`
	Pack string `json:"pack,omitempty"`
	// From is the Next of the call before.
	From int `json:"from,omitempty"`
	// Tasks also makes tasks of work that was put off. In an old conversation they would be stale.
	Tasks bool `json:"tasks,omitempty"`
}

// Extracted holds new claims. Next is 0 once the file is done.
type Extracted struct {
	Items []Item `json:"items"`
	Next  int    `json:"next,omitempty"`
}

// Extract makes claims from some of a file's conversations, each citing its
// passage. It looks at each passage once.
func Extract(ctx context.Context, s *Session, req ExtractRequest) (Extracted, error) {
	out := Extracted{Items: []Item{}}
	pack, err := s.packToWrite(req.Pack)
	if err != nil {
		return out, err
	}
	file, err := sourceBody(s, pack.ID, req.Path)
	if err != nil {
		return out, err
	}
	source, err := stored[sourceRecord](s.store, sourceKey(file.ID))
	if source == nil {
		return out, err
	}
	salts, err := source.passages(s.store, file.ID)
	if err != nil {
		return out, err
	}
	x := extraction{Session: s, pack: pack.ID, tasks: req.Tasks}
	if x.settings, err = extractionSettings(s, pack.ID); err != nil {
		return out, err
	}
	for at := max(req.From, 0); at < len(salts); {
		if out.Next = at; at-req.From >= passagesPerCall || x.askedModel {
			return out, nil
		}
		talk, err := x.conversation(salts[at:])
		if err != nil {
			return out, err
		}
		made, err := x.from(ctx, talk)
		if out.Items = append(out.Items, made...); err != nil {
			return out, err
		}
		at += talk.span
	}
	out.Next = 0
	return out, nil
}

type extraction struct {
	*Session
	pack       ontology.PackID
	settings   ExtractionSettings
	tasks      bool
	askedModel bool
}

type conversation struct {
	turns []capture.Passage
	ids   []ontology.ID
	salts []salt
	fresh []bool // not looked at before
	span  int    // how many of the file's passages it takes up
}

// conversation reads the passages at the start of salts that share a thread.
func (x *extraction) conversation(salts []salt) (c conversation, err error) {
	for _, salt := range salts {
		rec, err := stored[passageRecord](x.store, passageKey(salt))
		if err != nil {
			return c, err
		}
		var it *ontology.Item
		if rec != nil {
			f, err := x.find(rec.Item)
			if err == nil && f.sight >= ontology.Whole && f.State == ontology.Active {
				it, err = x.view.Item(rec.Item)
			}
			if err != nil {
				return c, err
			}
		}
		if it != nil && len(c.turns) > 0 && it.Thread != c.turns[0].Thread || len(c.turns) == 0 && c.span == passagesPerCall {
			break
		}
		if c.span++; it != nil && it.Thread != "" {
			c.turns = append(c.turns, capture.Passage{Text: it.Text, Thread: it.Thread, Speaker: it.Speaker, Place: it.Place, At: timeOf(it.At)})
			c.ids, c.salts, c.fresh = append(c.ids, rec.Item), append(c.salts, salt), append(c.fresh, !rec.Extracted)
		}
	}
	return c, nil
}

// from goes by cues or, with an endpoint, by the model. Tasks always come from cues.
func (x *extraction) from(ctx context.Context, c conversation) ([]Item, error) {
	first := slices.Index(c.fresh, true)
	if first < 0 {
		return nil, nil
	}
	byModel := x.settings.Endpoint != ""
	cued := slices.DeleteFunc(extract.Cues(c.turns), func(claim extract.Claim) bool {
		return !c.fresh[claim.Turn] || claim.Kind == ontology.Task && !x.tasks || claim.Kind != ontology.Task && byModel
	})
	cued = cued[max(0, len(cued)-maxExtracted):]
	if !byModel {
		return x.keep(c, cued, nil, first, len(c.turns))
	}
	made, err := x.keep(c, cued, nil, 0, 0)
	x.askedModel = true
	for from := first; from < len(c.turns) && err == nil; {
		to := from + extract.Window(c.turns[from:])
		var more []Item
		more, err = x.ask(ctx, c, from, to)
		made, from = append(made, more...), to
	}
	return made, err
}

func (x *extraction) ask(ctx context.Context, c conversation, from, to int) ([]Item, error) {
	known, texts, err := x.known(ctx, c.turns[from:to])
	if err != nil {
		return nil, err
	}
	model := extract.Model{URL: x.settings.Endpoint, Name: x.settings.Model, Key: x.settings.Key}
	claims, err := model.Extract(ctx, x.settings.Instructions, c.turns[from:to], texts)
	if err != nil {
		return nil, err
	}
	for i := range claims {
		claims[i].Turn += from
	}
	return x.keep(c, claims, known, from, to)
}

// known finds the claims and knowledge in the pack that some turns may repeat or overturn.
func (x *extraction) known(ctx context.Context, turns []capture.Passage) (ids []ontology.ID, texts []string, err error) {
	var query string
	for _, turn := range turns {
		query += turn.Text + "\n"
	}
	comparable := replica.PerClass(x.view, func(c *replica.Class) bool {
		return slices.ContainsFunc(c.Standings, func(st ontology.Standing) bool {
			return st.Pack == x.pack && st.Tier >= ontology.Claim && !st.Kind.Working() && x.viewer.Sees(&st) == ontology.Recallable
		})
	})
	hits, err := x.index.Search(ctx, recall.Query{
		Text: query[:min(len(query), MaxQuery)], Limit: maxKnown, AllRanks: true, Now: x.now(),
		Allow: func(doc uint32) bool { return int(doc) < x.view.Docs() && comparable(x.view.Doc(doc).Class) },
	})
	for i := 0; i < len(hits) && err == nil; i++ {
		id := x.view.Doc(hits[i].Doc).ID
		var it Item
		if it, err = x.showIn(id, x.pack); it.Text != "" && len(it.Text) <= maxKnownText {
			ids, texts = append(ids, id), append(texts, it.Text)
		}
	}
	return ids, texts, err
}

// keep writes the claims that were not made before, and marks turns from..to as looked at.
func (x *extraction) keep(c conversation, claims []extract.Claim, known []ontology.ID, from, to int) ([]Item, error) {
	var made pendingAct
	var kept []extract.Claim
	err := x.update(func(tx *replica.Tx) error {
		for _, claim := range claims {
			it := ontology.Item{Text: claim.Text, Kind: claim.Kind, Agent: x.viewer.Agent}
			it.Salt = x.saltFor("extracted", x.pack, &it)
			it.Why, it.Evidence = claim.Why, []ontology.ID{c.ids[claim.Turn]}
			it.At = cmp.Or(millis(c.turns[claim.Turn].At), x.viewer.Now)
			body, err := x.author(it)
			if err != nil {
				return err
			}
			if before, _ := tx.Store.Get(passageKey(it.Salt)); before != nil {
				continue
			}
			tx.Store.Put(passageKey(it.Salt), ontology.Encode(passageRecord{Item: body.ID}))
			made.add(ontology.Target{Item: body.ID}, body)
			kept = append(kept, claim)
		}
		for _, salt := range c.salts[from:to] {
			rec, err := stored[passageRecord](tx.Store, passageKey(salt))
			if rec == nil {
				return err
			}
			rec.Extracted = true
			tx.Store.Put(passageKey(salt), ontology.Encode(rec))
		}
		return x.claim(tx, x.pack, made.targets, made.bodies...)
	})
	var items []Item
	for i := 0; i < len(made.targets) && err == nil; i++ {
		var it Item
		id := made.targets[i].Item
		if n := kept[i].Replaces; n > 0 {
			err = x.propose(ontology.Conflict, known[n-1], id)
		} else if n := kept[i].Repeats; n > 0 {
			err = x.propose(ontology.Duplicate, id, known[n-1])
		}
		if err == nil {
			it, err = x.showIn(id, x.pack)
			items = append(items, it)
		}
	}
	return items, err
}

// propose asks the person about an item and another. A model's word alone retires nothing.
func (x *extraction) propose(cause ontology.Cause, about, other ontology.ID) error {
	return x.update(func(tx *replica.Tx) error {
		f, err := x.find(about)
		if err == nil && f.sight == ontology.Recallable {
			err = x.doubt(tx, f, cause, other, "suggested by the extraction model")
		}
		return err
	})
}
