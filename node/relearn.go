package node

import (
	"slices"
	"strings"

	"kith/node/replica"
	"kith/ontology"
)

// visitLessons finds the lessons that an outcome tied to a query which is being erased.
func (r *reach) visitLessons() error {
	for _, id := range r.notes {
		note, err := r.view.Item(id)
		if err != nil {
			return err
		}
		if note == nil || note.Ref != queryRef {
			continue
		}
		lessons, err := r.findAll(r.taught[strings.TrimSpace(note.Text)])
		for i := 0; err == nil && i < len(lessons); i++ {
			err = r.visitLesson(lessons[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// visitLesson takes a claim, and a dream's drafts from it. What a person approved is only named.
func (r *reach) visitLesson(f found) error {
	stays := func(id ontology.ID) {
		if !slices.Contains(r.remaining, id) {
			r.remaining = append(r.remaining, id)
		}
	}
	if r.seen[f.ID] {
		return nil
	}
	if f.Tier != ontology.Claim {
		stays(f.ID)
	} else {
		r.seen[f.ID], r.items, r.derived = true, append(r.items, f.ID), r.derived+1
		if f.sight == ontology.Recallable {
			r.lessons = append(r.lessons, f)
		}
	}
	citing, err := r.citing(f.ID)
	for _, o := range citing {
		switch {
		case !madeByDream(o.Record) || o.Standing.Kind != ontology.Procedure: // only a skill repeats the query
		case o.Tier == ontology.Claim:
			r.add(o.ID)
		default:
			stays(o.ID)
		}
	}
	return err
}

// relearn gives each lesson back to its agent without its reason. The new id
// follows from the rest, so an erasure that is run again adds no second copy.
func (s *Session) relearn(lessons []found) error {
	if len(lessons) == 0 {
		return nil
	}
	return s.update(func(tx *replica.Tx) error {
		for _, f := range lessons {
			old, err := tx.Item(f.ID)
			if err != nil {
				return err
			} else if old == nil {
				continue
			}
			it := *old
			it.Why, it.Salt = "", salt{}
			it.Salt = s.saltFor("lesson", f.Pack, &it)
			body, err := s.author(it)
			if err != nil {
				return err
			}
			act := ontology.Act{Targets: []ontology.Target{{Item: body.ID}}, Pack: f.Pack, Tier: ontology.Claim, Agent: f.Agent, Via: s.via}
			if err := tx.Act(tx.Personal(), ontology.Assert, act, body); err != nil {
				return err
			}
		}
		return nil
	})
}
