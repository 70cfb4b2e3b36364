package node

import (
	"slices"
	"strings"

	"kith/ontology"
	"kith/sandbox"
	"kith/sandbox/screen"
	"kith/sandbox/secrets"
)

// redact removes the secrets from an item, and notes their rules in s.redacted,
// so that the use case can tell the writer.
func (s *Session) redact(it *ontology.Item) {
	for _, f := range it.Fields() {
		if len(*f.Text) > f.Limit {
			continue // the item is about to be refused
		}
		var found []secrets.Found
		*f.Text, found = secrets.Redact(*f.Text)
		for _, secret := range found {
			if !slices.Contains(s.redacted, secret.Rule) {
				s.redacted = append(s.redacted, secret.Rule)
			}
		}
	}
}

// scanLeaving checks an item on its way into a pack, unless [Session.scanAhead] has.
func (s *Session) scanLeaving(id ontology.ID, it *ontology.Item, pack ontology.PackID) scan {
	done, ok := s.scans[id]
	if !ok {
		if done.secret = holdsSecret(it); pack != s.view.Personal() {
			done.findings = outgoing(it)
		}
	}
	return done
}

// holdsSecret finds what an older rule set let into the store.
func holdsSecret(it *ontology.Item) bool {
	return slices.ContainsFunc(it.Fields(), func(f ontology.Field) bool {
		_, found := secrets.Redact(*f.Text)
		return found != nil
	})
}

// outgoing lists what the person should notice before an item leaves: personal
// data, and whatever will hold it back on the other side.
func outgoing(it *ontology.Item) []screen.Finding {
	findings := screen.Check(sandbox.Fields(it)...)
	for _, f := range it.Fields() {
		for _, p := range secrets.Personal(*f.Text) {
			findings = append(findings, screen.Finding{
				Check: "personal", Field: f.Name, Start: p.Start, End: p.End,
				Reason: "holds someone's " + strings.ReplaceAll(p.Rule, "-", " "),
			})
		}
	}
	return findings
}
