package cli

import (
	"strings"

	"kith/node"
	"kith/sandbox/screen"
)

// showFinding prints a finding, and the words that it marks.
func (a *app) showFinding(it node.Item, f screen.Finding) {
	a.say("  %s", a.warn("! the %s %s", f.Field, f.Reason))
	const most = 120 // bytes
	if text := map[string]string{"text": it.Text, "why": it.Why, "excerpt": it.Excerpt}[f.Field]; f.End <= len(text) {
		a.say("    │ %s", a.dim("%s", oneLine(strings.ToValidUTF8(text[f.Start:min(f.End, f.Start+most)], ""))))
	}
}

func (a *app) showRedacted(it node.Item) {
	if len(it.Redacted) > 0 {
		a.say("%s", a.warn("Secrets were taken out of it: %s.", strings.Join(it.Redacted, ", ")))
	}
}

// showWeighing prints what else bears on admitting an item.
func (a *app) showWeighing(it node.Item) {
	for _, other := range it.Contradicts {
		a.say("  %s", a.warn("seems to contradict %s by %s (%s):", short(other.ID), who(other.Author, other.Fingerprint), other.State))
		a.quote("", other.Text)
	}
	for _, other := range it.Agrees {
		a.say("  %s says the same in %s (%s)", who(other.Author, other.Fingerprint), short(other.ID), other.State)
	}
	for _, e := range it.Opinions {
		a.say("  %s", oneLine(e.Sentence()))
		a.quote("reason: ", e.Reason)
	}
	if r := it.Record; r != nil {
		a.say("  %s", a.dim("%s so far: %d admitted, %d rejected, %d retracted, %d marked wrong", it.Author, r.Admitted, r.Rejected, r.Retracted, r.Wrong))
	}
}
