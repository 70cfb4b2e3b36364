package ontology

import (
	"cmp"
	"slices"
)

// MaxEvents bounds how often one person may do one thing to one item.
const MaxEvents = 256

// An Event is what one entry says about one item.
type Event struct {
	Action Action `cbor:"1,keyasint"`
	Entry  Hash   `cbor:"2,keyasint"`
	// Log is the pack whose logs hold the entry, and Pack the one it is about.
	Log     PackID   `cbor:"3,keyasint"`
	Pack    PackID   `cbor:"4,keyasint"`
	By      PersonID `cbor:"5,keyasint"`
	Device  DeviceID `cbor:"6,keyasint"`
	At      int64    `cbor:"7,keyasint"`
	Via     Via      `cbor:"8,keyasint,omitempty"`
	Agent   string   `cbor:"9,keyasint,omitempty"`
	Tier    Tier     `cbor:"10,keyasint,omitempty"`
	Expires int64    `cbor:"11,keyasint,omitempty"`
	Note    ID       `cbor:"12,keyasint,omitzero"`
	Erase   bool     `cbor:"13,keyasint,omitempty"`

	After     []Hash `cbor:"14,keyasint,omitempty"`
	Replaces  []ID   `cbor:"15,keyasint,omitempty"`
	Successor ID     `cbor:"16,keyasint,omitzero"` // of a Supersede
	Other     ID     `cbor:"20,keyasint,omitzero"`
	Cause     Cause  `cbor:"21,keyasint,omitempty"`
	Seq       uint64 `cbor:"22,keyasint,omitempty"` // the entry's number in its device's log

	// What membership makes of the entry. Later entries can change these.
	Void    bool `cbor:"17,keyasint,omitempty"`
	ByOwner bool `cbor:"18,keyasint,omitempty"`
	Forked  bool `cbor:"19,keyasint,omitempty"`
}

// introduces reports whether the entry brings the item's body with it.
func (e *Event) introduces() bool {
	return e.Action == Assert || e.Action == Capture || e.Action == Promote || e.Action == Explain
}

// A Record is everything that the ledger says about one item, and the little
// of its body that rules need, which outlives erasure.
type Record struct {
	Events   []Event  `cbor:"1,keyasint"`
	Held     bool     `cbor:"2,keyasint,omitempty"` // the body is here
	Author   PersonID `cbor:"3,keyasint,omitzero"`  // zero until the body has come
	Kind     Kind     `cbor:"4,keyasint,omitempty"`
	From     int64    `cbor:"5,keyasint,omitempty"`
	Until    int64    `cbor:"6,keyasint,omitempty"`
	At       int64    `cbor:"7,keyasint,omitempty"`
	Priority Priority `cbor:"8,keyasint,omitempty"`
}

// Hold notes that the item's body is here.
func (r *Record) Hold(it *Item) {
	r.Held, r.Author, r.From, r.Until, r.At = true, it.Author, it.From, it.Until, it.At
	r.Priority = min(max(it.Priority, Low), High)
	r.Kind = Fact // also for a kind from a later release
	if slices.Contains(Kinds, it.Kind) {
		r.Kind = it.Kind
	}
}

// Since returns when the item was said, or else when it was first recorded.
func (r *Record) Since() int64 {
	for i := range r.Events {
		if e := &r.Events[i]; r.At == 0 && e.introduces() && r.Genuine(e) {
			return e.At
		}
	}
	return r.At
}

// Add adds an event, or replaces an earlier reading of the same one. Events
// are kept in one order, so that the order of arrival leaves no trace.
func (r *Record) Add(e Event) {
	i, found := slices.BinarySearchFunc(r.Events, e, func(a, b Event) int {
		return cmp.Or(cmp.Compare(a.At, b.At), a.Entry.Compare(b.Entry),
			cmp.Compare(a.Action, b.Action), a.Successor.Compare(b.Successor))
	})
	if found {
		r.Events[i] = e
		return
	}
	alike := 0
	for i := range r.Events {
		if o := &r.Events[i]; o.By == e.By && o.Action == e.Action && o.Pack == e.Pack {
			alike++
		}
	}
	if alike < MaxEvents {
		r.Events = slices.Insert(r.Events, i, e)
	}
}

// Any reports whether f holds for an event that is not void.
func (r *Record) Any(f func(*Event) bool) bool {
	for i := range r.Events {
		if e := &r.Events[i]; !e.Void && f(e) {
			return true
		}
	}
	return false
}

// Genuine reports whether e can count at all. Anyone can name an id, but only
// the author can introduce the item, and only the author or the owner retract it.
func (r *Record) Genuine(e *Event) bool {
	mayBeAuthor := r.Author.IsZero() || e.By == r.Author
	switch {
	case e.introduces():
		return mayBeAuthor
	case e.Action == Retract:
		return mayBeAuthor || e.ByOwner
	default:
		return true
	}
}

// Forgotten reports whether the person left a tombstone.
func (r *Record) Forgotten() bool {
	return r.Any(func(e *Event) bool { return e.Action == Forget })
}

// Erased reports whether the body must not stay on this device.
func (r *Record) Erased() bool {
	return r.Any(func(e *Event) bool { return e.Action == Forget && e.Erase })
}

func (r *Record) retracted(p *Event) bool {
	return r.Any(func(e *Event) bool {
		return e.Action == Retract && e.Pack == p.Pack && (e.By == p.By || e.ByOwner)
	})
}

// Carries reports whether a body by the given author travels with the logs of
// a pack. It is the one guard on bodies, both served and received: naming the
// id of someone's private item does not draw its text out.
func (r *Record) Carries(log PackID, author PersonID) bool {
	return r.Any(func(e *Event) bool {
		return e.introduces() && e.Log == log && e.By == author && (e.Action != Promote || !r.retracted(e))
	})
}

// Wants reports whether the body is a gap to fetch from a pack's members.
func (r *Record) Wants(log PackID) bool {
	return !r.Held && !r.Forgotten() &&
		r.Any(func(e *Event) bool { return e.Log == log && r.Genuine(e) && r.Carries(log, e.By) })
}

// Answers lists what a new event must name in [Target.After] to override the
// given actions in a pack.
func (r *Record) Answers(pack PackID, actions ...Action) []Hash {
	var entries []Hash
	for i := range r.Events {
		if e := &r.Events[i]; e.Pack == pack && slices.Contains(actions, e.Action) && !e.Void && r.Genuine(e) {
			entries = append(entries, e.Entry)
		}
	}
	return entries
}
