package ontology

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of one item.
const (
	MaxText     = 32 << 10 // bytes of Text
	MaxWhy      = 8 << 10  // bytes of Why, and of Excerpt
	MaxLabel    = 1 << 10  // bytes of each other string
	MaxEvidence = 256
	MaxBody     = 128 << 10 // bytes of the whole, encoded
)

// A Kind says what sort of memory an item is.
type Kind string

// The kinds. Task and Handover are working state: see [Kind.Working].
const (
	Fact       Kind = "fact"
	Decision   Kind = "decision"
	Lesson     Kind = "lesson"
	DeadEnd    Kind = "dead_end"
	Preference Kind = "preference"
	Procedure  Kind = "procedure"
	Task       Kind = "task"
	Handover   Kind = "handover"
	// Rule is Datalog, which acts once it is wisdom.
	Rule Kind = "rule"
)

// Kinds lists every kind that this release knows.
var Kinds = []Kind{Fact, Decision, Lesson, DeadEnd, Preference, Procedure, Task, Handover, Rule}

// ParseKind reads a kind as a person or an agent would spell it.
func ParseKind(s string) (Kind, error) {
	k := Kind(strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(s))))
	if !slices.Contains(Kinds, k) {
		return "", fmt.Errorf("%q is not a kind; use one of %v", s, Kinds)
	}
	return k, nil
}

// Working reports whether claims of this kind pass between a person's agents
// with no review.
func (k Kind) Working() bool { return k == Task || k == Handover }

// An Item is one immutable memory. When it is promoted, all of it leaves.
// Times here and throughout are Unix milliseconds, and zero means none.
type Item struct {
	// Salt keeps an id from confirming a guess at the text.
	Salt     [16]byte `cbor:"1,keyasint"`
	Author   PersonID `cbor:"2,keyasint"`
	Text     string   `cbor:"3,keyasint"`
	Kind     Kind     `cbor:"4,keyasint,omitempty"`
	Why      string   `cbor:"5,keyasint,omitempty"`
	Evidence []ID     `cbor:"6,keyasint,omitempty"`
	// Key names a subject with one current answer: a new item supersedes the old.
	Key string `cbor:"7,keyasint,omitempty"`
	// From and Until bound the period for which the item is true.
	From  int64 `cbor:"8,keyasint,omitempty"`
	Until int64 `cbor:"9,keyasint,omitempty"`
	// At is when it was said, if that is known.
	At    int64  `cbor:"10,keyasint,omitempty"`
	Agent string `cbor:"11,keyasint,omitempty"`
	// Ref is an importer's own id for the item.
	Ref     string `cbor:"12,keyasint,omitempty"`
	Thread  string `cbor:"13,keyasint,omitempty"`
	Turn    uint32 `cbor:"14,keyasint,omitempty"`
	Speaker string `cbor:"15,keyasint,omitempty"`
	// Place is where in its evidence a passage stands, such as "page 3".
	Place string `cbor:"16,keyasint,omitempty"`
	// Excerpt is a piece of the evidence that the person chose to attach.
	Excerpt   string     `cbor:"17,keyasint,omitempty"`
	Priority  Priority   `cbor:"18,keyasint,omitempty"`
	Relations []Relation `cbor:"19,keyasint,omitempty"`
}

// A Field is one of an item's strings.
type Field struct {
	Name  string
	Text  *string
	Limit int
}

// Fields lists every string of the item, for code that must miss none.
func (it *Item) Fields() []Field {
	fields := []Field{
		{"text", &it.Text, MaxText},
		{"why", &it.Why, MaxWhy},
		{"excerpt", &it.Excerpt, MaxWhy},
		{"kind", (*string)(&it.Kind), MaxLabel},
		{"key", &it.Key, MaxLabel},
		{"agent", &it.Agent, MaxLabel},
		{"ref", &it.Ref, MaxLabel},
		{"thread", &it.Thread, MaxLabel},
		{"speaker", &it.Speaker, MaxLabel},
		{"place", &it.Place, MaxLabel},
	}
	for i := range it.Relations {
		fields = append(fields, Field{RelationField(i), (*string)(&it.Relations[i]), MaxLabel})
	}
	return fields
}

func (it *Item) check() error {
	if len(it.Relations) > MaxRelations {
		return fmt.Errorf("an item may state %d relations, not %d; split it up", MaxRelations, len(it.Relations))
	}
	for _, f := range it.Fields() {
		if len(*f.Text) > f.Limit {
			return fmt.Errorf("the %s is %d bytes and the limit is %d; shorten it or split it up", f.Name, len(*f.Text), f.Limit)
		}
		if !utf8.ValidString(*f.Text) {
			return fmt.Errorf("the %s is not UTF-8; convert it first", f.Name)
		}
	}
	switch {
	case strings.TrimSpace(it.Text) == "":
		return errors.New("the text is empty; say what to remember")
	case len(it.Evidence) > MaxEvidence:
		return fmt.Errorf("an item may cite %d others, not %d", MaxEvidence, len(it.Evidence))
	case it.Until != 0 && it.Until <= it.From:
		return errors.New("the period ends before it begins; check the dates")
	}
	return nil
}

// A Body is an item that is within the limits, with its encoding and its id.
type Body struct {
	Item
	ID  ID
	Raw []byte
}

// BodyID returns the id of an encoded item.
func BodyID(raw []byte) ID { return Digest("kith item v1", raw) }

// Body checks and encodes the item.
func (it Item) Body() (Body, error) {
	if err := it.check(); err != nil {
		return Body{}, err
	}
	raw := Encode(&it)
	return Body{Item: it, ID: BodyID(raw), Raw: raw}, checkSize(raw)
}

// ParseBody reads an encoded item, from anyone.
func ParseBody(raw []byte) (Body, error) {
	if err := checkSize(raw); err != nil {
		return Body{}, err
	}
	b := Body{ID: BodyID(raw), Raw: raw}
	if err := Decode(raw, &b.Item); err != nil {
		return Body{}, fmt.Errorf("the item is malformed: %w", err)
	}
	return b, b.check()
}

func checkSize(raw []byte) error {
	if len(raw) > MaxBody {
		return fmt.Errorf("the item is %d bytes and the limit is %d; split it up", len(raw), MaxBody)
	}
	return nil
}
