package node

import (
	"encoding/hex"
	"slices"

	"kith/ledger"
	"kith/node/replica"
	"kith/ontology"
	"kith/sandbox"
)

// sinceTopic holds where an author's logs in a pack stood when the person began to trust them.
func sinceTopic(author ontology.PersonID, pack ontology.PackID) string {
	return "trusted-since/" + author.String() + "/" + pack.String()
}

// markTrusted notes what an author has written so far. Otherwise a device that
// is linked later would take it all for new arrivals, and admit it by rule.
func markTrusted(s *Session, tx *replica.Tx, author ontology.PersonID) error {
	for _, p := range s.packs() {
		if tips := p.Logs.TipsOf(author); len(tips) > 0 && trustIn(tx.View, p.ID, author) != sandbox.Trusted {
			if err := tx.Choose(sinceTopic(author, p.ID), hex.EncodeToString(ontology.Encode(tips)), s.via); err != nil {
				return err
			}
		}
	}
	return nil
}

// beforeTrust reports whether an item was already waiting when its author came to be trusted.
func beforeTrust(v *replica.View, rec *replica.Record, st *ontology.Standing) bool {
	return slices.ContainsFunc(v.Choice(sinceTopic(st.Author, st.Pack)), func(value string) bool {
		var tips []ledger.Tip
		if raw, err := hex.DecodeString(value); err != nil || ontology.Decode(raw, &tips) != nil {
			return true
		}
		return slices.ContainsFunc(rec.Offers(st.Pack, v.Me()), func(e *ontology.Event) bool {
			return slices.ContainsFunc(tips, func(t ledger.Tip) bool { return t.Device == e.Device && e.Seq <= t.Seq })
		})
	})
}
