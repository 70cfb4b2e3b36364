package node

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kith/node/capture"
	"kith/node/replica"
	"kith/ontology"
	"kith/sandbox/secrets"
)

// A document's passage gets a new id from any edit near it, a new heading or a
// new file name. So what was taken back is remembered by its lines as well.
const (
	anyUnwantedKey = "/unwanted"
	unwantedPrefix = "/unwanted/" // a blinded line: the salt of the passage that held it

	// tellingLine is the length from which a line is known in any file. Shorter ones recur by chance.
	tellingLine = 40
	omission    = "[…]"
)

// A lineScope says where a line is unwanted: in one pack, for one importer, and perhaps only at one spot.
type lineScope struct {
	pack  ontology.PackID
	agent string
	spot  string
}

func (s lineScope) at(file ontology.ID, headings string) lineScope {
	s.spot = file.String() + headings
	return s
}

func (s lineScope) key(v *replica.View, line string) string {
	sum := v.Identity.Blind("line", ontology.Encode([]string{s.pack.String(), s.agent, s.spot, strings.TrimSpace(line)}))
	return fmt.Sprintf("%s%x", unwantedPrefix, sum[:16])
}

func hasWords(line string) bool {
	return strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number) })
}

func isRetracted(st ontology.Standing) bool { return st.State == ontology.Retracted }

// noteUnwanted remembers the lines of a document's passage that was forgotten or retracted.
func noteUnwanted(tx *replica.Tx, item *replica.Settled) {
	if item.Forgotten() || slices.ContainsFunc(item.Standings, isRetracted) {
		tx.Store.Fail(noteLines(tx, item))
	}
}

func noteLines(tx *replica.Tx, item *replica.Settled) error {
	body, err := tx.Item(item.ID) // an erasure is not yet committed
	if body == nil || body.Author != tx.Me() || body.Place == "" || len(body.Evidence) == 0 {
		return err
	}
	passage, err := stored[passageRecord](tx.Store, passageKey(body.Salt))
	if passage == nil || passage.Dropped && !item.Forgotten() {
		return err
	}
	source, err := stored[sourceRecord](tx.Store, sourceKey(body.Evidence[0]))
	if source == nil || capture.IsExport(source.Path) {
		return err
	}
	headings, text, _ := strings.Cut(body.Text, "\n")
	anywhere := lineScope{pack: source.Pack, agent: source.Agent}
	for line := range strings.Lines(text) {
		switch {
		case !hasWords(line):
		case len(line) >= tellingLine || line == text:
			tx.Store.Put(anywhere.key(tx.View, line), body.Salt[:])
		default:
			for _, in := range append(passage.In, placing{Source: body.Evidence[0]}) {
				tx.Store.Put(anywhere.at(in.Source, headings).key(tx.View, line), body.Salt[:])
			}
		}
	}
	tx.Store.Put(anyUnwantedKey, []byte{1})
	return nil
}

// leaveOutUnwanted takes such lines out of a document's new passages, and drops those that had no others.
func (in *intake) leaveOutUnwanted(p *preparedPart) error {
	if some, err := in.store.Get(anyUnwantedKey); some == nil || capture.IsExport(p.Path) {
		return err
	}
	read := p.New
	p.New = nil
	for _, passage := range read {
		it := in.passageItem(&passage)
		known, err := in.store.Get(passageKey(it.Salt))
		if known == nil && err == nil {
			passage.Text, err = in.wantedOf(p, passage.Text)
		}
		if err != nil {
			return err
		}
		if passage.Text == "" {
			p.leftOut++
		} else {
			p.New = append(p.New, passage)
		}
	}
	return nil
}

func (in *intake) wantedOf(p *preparedPart, passage string) (string, error) {
	redacted, _ := secrets.Redact(passage) // as the lines were when they were noted
	lines := strings.Split(redacted, "\n")
	anywhere := lineScope{pack: in.pack, agent: in.viewer.Agent}
	here := anywhere.at(p.source.ID, lines[0])
	kept, cut := lines[:1:1], false
	for _, line := range lines[1:] {
		item, err := in.unwanted(anywhere.key(in.view, line), here.key(in.view, line))
		if err != nil {
			return "", err
		}
		if item != nil {
			line, cut, p.erased = omission, true, p.erased || item.Erased()
		}
		if kept[len(kept)-1] != omission || line != omission && line != "" {
			kept = append(kept, line)
		}
	}
	switch {
	case !cut:
		return passage, nil
	case !slices.ContainsFunc(kept[1:], hasWords):
		return "", nil
	}
	return strings.Join(kept, "\n"), nil
}

// unwanted returns the passage that one of the keys names, if it is still taken back.
func (in *intake) unwanted(keys ...string) (*replica.Record, error) {
	for _, key := range keys {
		name, err := in.store.Get(key)
		if err != nil {
			return nil, err
		}
		if name == nil {
			continue
		}
		passage, err := stored[passageRecord](in.store, passageKey(salt(name)))
		if passage == nil {
			return nil, err
		}
		item, err := in.view.Record(passage.Item)
		if err != nil || item.Forgotten() || !passage.Dropped && slices.ContainsFunc(item.Standings, isRetracted) {
			return item, err
		}
	}
	return nil, nil
}
