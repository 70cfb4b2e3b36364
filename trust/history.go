package trust

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"sync"

	"kith/ledger"
	"kith/ontology"
)

// The causes for which an author may not write an entry.
var (
	ErrStranger = errors.New("its author is not a member of the pack")
	ErrRevoked  = errors.New("its device was revoked")
	ErrRank     = errors.New("its author's rank does not allow it")
)

// A stance is all that membership needs to know of an entry.
type stance struct {
	person ontology.PersonID
	device ontology.DeviceID
	pos    ledger.Pos
	knows  *big.Int // the changes that it cites, and all that they cite
}

// A change is one membership entry.
type change struct {
	stance
	Change
	n    int // its bit in a stance's knows
	hash ontology.Hash
	kind string
	time int64
	keep ledger.Cut
}

func (s *stance) follows(c *change) bool { return s.knows.Bit(c.n) == 1 }

// A History is the membership entries of one pack. It never changes once made.
type History struct {
	sole    ontology.PersonID // the only member, in a personal pack
	changes []*change         // each after those that it cites
	byHash  map[ontology.Hash]*change
	heads   []ontology.Hash
	past    *rosterCache
	roster  func() *Roster
}

// NewHistory returns the history of a pack with no entries, on a device of me's.
func NewHistory(pack ontology.PackID, me ontology.PersonID) *History {
	h := &History{byHash: map[ontology.Hash]*change{}, past: &rosterCache{}}
	if pack == ontology.Personal(me) || pack == ontology.Local(me) {
		h.sole = me
	}
	return h.finish()
}

func (h *History) finish() *History {
	h.roster = sync.OnceValue(func() *Roster { return fold(h, h.changes) })
	return h
}

// Roster returns who is in the pack, by everything in the history.
func (h *History) Roster() *Roster { return h.roster() }

// Heads returns the entries that no other membership entry cites.
func (h *History) Heads() []ontology.Hash { return h.heads }

// Len returns the number of membership entries.
func (h *History) Len() int { return len(h.changes) }

func (h *History) stance(e *ledger.Entry, pos ledger.Pos) (stance, error) {
	s := stance{person: e.Person, device: e.Device, pos: pos, knows: new(big.Int)}
	for _, head := range e.Heads {
		c := h.byHash[head]
		if c == nil {
			return s, ledger.ErrDangling
		}
		s.knows.Or(s.knows, c.knows).SetBit(s.knows, c.n, 1)
	}
	return s, nil
}

// Accept decides whether an entry may go into the ledger at pos, and returns
// the history with it. logs and r must hold the entries accepted so far.
func (h *History) Accept(e *ledger.Entry, pos ledger.Pos, logs *ledger.Logs, r ledger.Reader) (*History, error) {
	next, err := h.accept(e, pos, logs, r)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", e, err)
	}
	return next, nil
}

func (h *History) accept(e *ledger.Entry, pos ledger.Pos, logs *ledger.Logs, r ledger.Reader) (*History, error) {
	c, err := h.read(e, pos, logs, r)
	if err != nil {
		return nil, err
	}
	if !IsChange(e.Kind) {
		return h, h.rosterAt(c.knows).allows(c)
	}
	if err := c.check(e); err != nil {
		return nil, err
	}
	if e.Kind == KindCreate {
		return h.with(c, e.Heads), nil
	}
	cited := h.rosterAt(c.knows)
	if err := cited.allows(c); err != nil {
		return nil, err
	}
	if cited.Rank(e.Person) != Owner && h.countBy(e.Person) >= MaxChanges {
		return nil, fmt.Errorf("its author's membership entries are %w", ledger.ErrOversized)
	}
	return h.with(c, e.Heads), nil
}

// Restore returns the history with a membership entry that was accepted before.
func (h *History) Restore(e *ledger.Entry, pos ledger.Pos, logs *ledger.Logs, r ledger.Reader) (*History, error) {
	c, err := h.read(e, pos, logs, r)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", e, err)
	}
	return h.with(c, e.Heads), nil
}

// read decodes an entry, if everything that it cites is held.
func (h *History) read(e *ledger.Entry, pos ledger.Pos, logs *ledger.Logs, r ledger.Reader) (*change, error) {
	s, err := h.stance(e, pos)
	if err != nil {
		return nil, err
	}
	c := &change{stance: s, n: len(h.changes), hash: e.Hash, kind: e.Kind, time: e.Time}
	if !IsChange(e.Kind) {
		return c, nil
	}
	if ontology.Decode(e.Payload, &c.Change) != nil {
		return nil, ledger.ErrMalformed
	}
	var unknown int
	if c.keep, unknown, err = logs.Cut(r, c.Keep); err == nil && unknown > 0 {
		err = ledger.ErrDangling
	}
	return c, err
}

func (h *History) with(c *change, cited []ontology.Hash) *History {
	next := &History{sole: h.sole, changes: append(slices.Clip(h.changes), c), byHash: maps.Clone(h.byHash), past: &rosterCache{}}
	next.byHash[c.hash] = c
	next.heads = slices.DeleteFunc(slices.Clone(h.heads), func(head ontology.Hash) bool { return slices.Contains(cited, head) })
	next.heads = append(next.heads, c.hash)
	slices.SortFunc(next.heads, ontology.Hash.Compare)
	return next.finish()
}

func (h *History) countBy(p ontology.PersonID) int {
	n := 0
	for _, c := range h.changes {
		if c.person == p {
			n++
		}
	}
	return n
}

// rosterCache holds the rosters that recent entries cited. A run of entries
// nearly always cites the same heads.
type rosterCache struct {
	sync.Mutex
	byKnown map[string]*Roster
}

func (h *History) rosterAt(knows *big.Int) *Roster {
	h.past.Lock()
	defer h.past.Unlock()
	key := string(knows.Bytes())
	if r := h.past.byKnown[key]; r != nil {
		return r
	}
	if h.past.byKnown == nil || len(h.past.byKnown) >= 16 {
		h.past.byKnown = map[string]*Roster{}
	}
	r := fold(h, slices.DeleteFunc(slices.Clone(h.changes), func(c *change) bool { return knows.Bit(c.n) == 0 }))
	h.past.byKnown[key] = r
	return r
}
