package node

import (
	"slices"
	"time"

	"kith/node/replica"
	"kith/node/usage"
	"kith/ontology"
)

const (
	// askAhead is how long before an expiry the person is asked, or a quarter of its term if that is less.
	askAhead = 7 * 24 * time.Hour
	// maxAsked bounds the questions about expiry that one pass adds to the inbox.
	maxAsked = 200
	// fadeAfter is how long a claim goes unused before it fades.
	fadeAfter = 60 * 24 * time.Hour
)

// askAboutExpiry asks whether to renew the person's own knowledge. The end of a stated period is no expiry.
func (p *dreaming) askAboutExpiry() error {
	now, asked := p.viewer.Now, 0
	expiring := func(st ontology.Standing) bool {
		return st.Tier == ontology.Knowledge && st.Author == p.view.Me() && st.StateAt(now) == ontology.Active &&
			st.Expires != 0 && st.Expires-now <= askAhead.Milliseconds()
	}
	for row := range p.view.Rows(func(c *replica.Class) bool { return slices.ContainsFunc(c.Standings, expiring) }) {
		rec, err := p.view.Record(row.ID)
		if err != nil || asked == maxAsked {
			return err
		}
		for i, st := range rec.Standings {
			due := rec.Any(func(e *ontology.Event) bool {
				return e.Action == ontology.Promote && e.Pack == st.Pack && e.Expires == st.Expires && st.Expires-now <= (st.Expires-e.At)/4
			})
			if expiring(st) && due && p.doubtOnce(found{rec, &rec.Standings[i], ontology.Recallable}, ontology.Expiring, nil) {
				asked++
			}
		}
	}
	return nil
}

// fadeUnused lowers the rank of this device's claims that were neither served nor judged for a long time.
func (p *dreaming) fadeUnused() error {
	since := p.viewer.Now - fadeAfter.Milliseconds()
	var uses map[ontology.ID]usage.Use
	for row := range p.view.Rows(func(c *replica.Class) bool {
		st := p.recallable(c)
		return st != nil && st.Tier == ontology.Claim && !st.Faded && !st.Kind.Working()
	}) {
		if row.At >= since || p.merged[row.ID] {
			continue
		}
		f, err := p.find(row.ID)
		if err != nil {
			return err
		}
		made := slices.IndexFunc(f.Events, func(e ontology.Event) bool { return e.Action == ontology.Assert })
		if made < 0 || f.sight < ontology.Recallable || f.Events[made].Device != p.view.Identity.Device() {
			continue
		}
		if f.Events[made].At >= since {
			return nil // an old text that came lately, as did all after it
		}
		if uses == nil {
			if uses, _, err = p.learned.used.Counts(); err != nil {
				return err
			}
		}
		votes := p.learned.votes.Of(f.ID)
		if uses[f.ID].Last < since && (len(votes) == 0 || votes[0].At < since) &&
			!f.Any(func(e *ontology.Event) bool { return e.Action == ontology.Fade }) {
			p.mark(Faded, f, "", nil)
		}
	}
	return nil
}
