package node

import (
	"fmt"
	"slices"
	"strings"

	"kith/node/replica"
	"kith/ontology"
	"kith/trust"
)

// maxChoices bounds the list in the error for an ambiguous name.
const maxChoices = 10

// one returns the only match for what a caller typed, or an error that lists the choices.
func one[T any](what, typed string, matches []T, describe func(T) string, ifNone string) (T, error) {
	var none T
	switch len(matches) {
	case 0:
		return none, NotFound.Errorf("no %s matches %q; %s", what, typed, ifNone)
	case 1:
		return matches[0], nil
	}
	var choices strings.Builder
	for _, m := range matches[:min(len(matches), maxChoices)] {
		choices.WriteString("\n  " + describe(m))
	}
	if len(matches) > maxChoices {
		choices.WriteString("\n  and more")
	}
	return none, fmt.Errorf("%q could mean more than one %s; use one of these:%s", typed, what, choices.String())
}

func hasIDPrefix(id fmt.Stringer, typed string) bool {
	return typed != "" && strings.HasPrefix(id.String(), strings.ToLower(typed))
}

// packs returns the packs that the caller may use.
func (s *Session) packs() []*replica.Pack {
	return slices.DeleteFunc(s.view.Packs(), func(p *replica.Pack) bool { return !s.granted(p.ID) })
}

// pack finds a pack by its name, or else by the start of its id.
func (s *Session) pack(typed string) (*replica.Pack, error) {
	typed = strings.TrimSpace(typed)
	var byName, byID []*replica.Pack
	var names []string
	for _, p := range s.packs() {
		name := s.view.PackName(p.ID)
		names = append(names, name)
		if strings.EqualFold(name, typed) {
			byName = append(byName, p)
		} else if len(typed) >= 4 && hasIDPrefix(p.ID, typed) { // shorter is a mistyped name
			byID = append(byID, p)
		}
	}
	if len(byName) == 0 {
		byName = byID
	}
	describe := func(p *replica.Pack) string { return p.ID.Short() + "  " + s.view.PackName(p.ID) }
	return one("pack", typed, byName, describe, "the packs are: "+strings.Join(names, ", "))
}

// packToWrite finds the pack that a write goes to, if the caller may name none.
func (s *Session) packToWrite(typed string) (*replica.Pack, error) {
	switch {
	case typed != "":
		return s.writable(s.pack(typed))
	case len(s.narrowed) > 0:
		return s.writable(s.view.Pack(s.narrowed[0]), nil)
	}
	if pack, err := s.folderPack(); pack != nil || err != nil {
		return s.writable(pack, err)
	}
	return s.usualPack()
}

// narrow limits the rest of the session to one pack, unless typed is empty.
func (s *Session) narrow(typed string) error {
	if typed == "" {
		return nil
	}
	pack, err := s.pack(typed)
	if err == nil {
		s.narrowed = []ontology.PackID{pack.ID}
	}
	return err
}

// person finds someone who is or was in one of the session's packs, by name or fingerprint.
func (s *Session) person(typed string) (*trust.Member, error) {
	typed = strings.TrimSpace(typed)
	var matches []*trust.Member
	for _, p := range s.packs() {
		for _, m := range p.Roster().Members() {
			// A name can be made to look like someone else's fingerprint, so neither wins.
			named := strings.EqualFold(m.Name, typed) || len(typed) >= 4 && hasIDPrefix(m.Person, typed)
			if m.Person.Short() == strings.ToLower(typed) {
				return m, nil
			}
			if named && !slices.ContainsFunc(matches, func(o *trust.Member) bool { return o.Person == m.Person }) {
				matches = append(matches, m)
			}
		}
	}
	describe := func(m *trust.Member) string { return m.Person.Short() + "  " + m.Name }
	return one("person", typed, matches, describe, "`kith pack list` shows who is in your packs")
}

// A found item is one that the caller may see, with the standing that shows most of it.
type found struct {
	*replica.Record
	*ontology.Standing
	sight ontology.Sight
}

// find returns an item as the caller sees it. Its standing is nil if it is hidden.
func (s *Session) find(id ontology.ID) (found, error) {
	rec, err := s.view.Record(id)
	if s.withheld(id) {
		return found{Record: rec}, err
	}
	standing, sight := s.viewer.Best(rec.Standings)
	return found{rec, standing, sight}, err
}

// item finds an item by the start of its id. After an "@" may follow the
// version that the caller was shown, and then a changed item is an error.
func (s *Session) item(typed string) (found, error) {
	prefix, seen, pinned := strings.Cut(strings.ToLower(strings.TrimSpace(typed)), "@")
	if prefix == "" {
		return found{}, Usage.Errorf("the id is empty; `kith inbox` and `kith recall` show ids")
	}
	var matches []found
	for _, id := range s.view.Matching(prefix) {
		f, err := s.find(id)
		if err != nil {
			return f, err
		}
		if f.sight > ontology.Hidden {
			matches = append(matches, f)
		}
		if len(matches) > maxChoices {
			break
		}
	}
	f, err := one("item", prefix, matches, func(f found) string { return f.ID.String() }, "`kith inbox` and `kith recall` show ids")
	if err == nil && pinned && seen != version(f.Record) {
		return f, Stale.Errorf("item %s has changed since it was shown, and is now %s; nothing was done to it, so look again",
			f.ID.Short(), f.StateAt(s.viewer.Now))
	}
	return f, err
}

// items finds each of several items once.
func (s *Session) items(typed []string) ([]found, error) {
	list, seen := make([]found, 0, len(typed)), map[ontology.ID]bool{}
	for _, t := range typed {
		f, err := s.item(t)
		if err != nil {
			return nil, err
		}
		if !seen[f.ID] {
			list, seen[f.ID] = append(list, f), true
		}
	}
	return list, nil
}

// version changes whenever the ledger says something new of an item.
func version(rec *replica.Record) string {
	return ontology.Hash(ontology.Digest("kith item version", ontology.Encode(rec.Events))).Short()
}
