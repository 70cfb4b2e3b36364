package ledger

import (
	"encoding/binary"
	"fmt"
	"slices"

	"kith/ontology"
)

// A Reader is the store, or a transaction on it. Get returns nil for a missing key.
type Reader interface {
	Get(key string) ([]byte, error)
}

// A Writer is a transaction that sees its own writes.
type Writer interface {
	Reader
	Put(key string, value []byte)
}

// A Tip names an entry, and with it everything before it in its device's log.
type Tip struct {
	_      struct{} `cbor:",toarray"`
	Device ontology.DeviceID
	Seq    uint64
	Hash   ontology.Hash
}

// A Pos is where this node keeps an entry. Other nodes number branches differently.
type Pos struct {
	Branch int
	Seq    uint64
}

// A branch is an unbroken run of one device's entries, from First to its tip.
// A log that never forked is one branch.
type branch struct {
	_      struct{} `cbor:",toarray"`
	Tip    Tip
	Person ontology.PersonID
	Parent int // the branch that holds the entry before First, or -1
	First  uint64
}

// Logs is the shape of one pack's logs at one moment. The entries stay in the
// store. A Logs that others can see is never changed: append to a [Logs.Clone].
type Logs struct {
	pack     ontology.PackID
	prefix   string
	branches []branch
	count    uint64
}

// NewLogs returns the logs of a pack with no entries.
func NewLogs(pack ontology.PackID) *Logs {
	return &Logs{pack: pack, prefix: "/ledger/" + pack.String()}
}

// LoadLogs reads the shape of a pack's logs.
func LoadLogs(r Reader, pack ontology.PackID) (*Logs, error) {
	l := NewLogs(pack)
	for {
		value, err := r.Get(l.branchKey(len(l.branches)))
		if err != nil || value == nil {
			return l, err
		}
		var b branch
		if err := ontology.Decode(value, &b); err != nil {
			return nil, fmt.Errorf("the tip of a log in pack %s is damaged: %w", pack.Short(), err)
		}
		l.branches = append(l.branches, b)
		l.count += b.Tip.Seq - b.First + 1
	}
}

func (l *Logs) branchKey(i int) string { return fmt.Sprintf("%s/tip/%x", l.prefix, i) }
func (l *Logs) entryKey(p Pos) string {
	return fmt.Sprintf("%s/log/%x/%010x", l.prefix, p.Branch, p.Seq)
}

// Clone returns a copy to append to.
func (l *Logs) Clone() *Logs {
	c := *l
	c.branches = slices.Clone(l.branches)
	return &c
}

// Len returns the number of entries.
func (l *Logs) Len() uint64 { return l.count }

// Next returns a header that continues a device's log. After a fork that is
// the branch which this node held first.
func (l *Logs) Next(device ontology.DeviceID) Header {
	for i := range l.branches {
		if t := &l.branches[i].Tip; t.Device == device {
			return Header{Pack: l.pack, Seq: t.Seq + 1, Prev: t.Hash}
		}
	}
	return Header{Pack: l.pack, Seq: 1}
}

// stored is an entry with its place in this node's order of arrival.
type stored struct {
	arrival uint64
	raw     []byte
}

func (l *Logs) read(r Reader, p Pos) (stored, error) {
	value, err := r.Get(l.entryKey(p))
	if err != nil {
		return stored{}, err
	}
	arrival, n := binary.Uvarint(value)
	if n <= 0 {
		return stored{}, fmt.Errorf("entry %d of device %s is missing from the store", p.Seq, l.branches[p.Branch].Tip.Device.Short())
	}
	return stored{arrival, value[n:]}, nil
}

// Entry returns the entry at a position.
func (l *Logs) Entry(r Reader, p Pos) (*Entry, error) {
	s, err := l.read(r, p)
	if err != nil {
		return nil, err
	}
	return parse(s.raw)
}

// Find returns where the entry that t names is kept, if it is.
func (l *Logs) Find(r Reader, t Tip) (Pos, bool, error) {
	for i := range l.branches {
		b := &l.branches[i]
		if b.Tip.Device != t.Device || t.Seq < b.First || t.Seq > b.Tip.Seq {
			continue
		}
		p, hash := Pos{i, t.Seq}, b.Tip.Hash
		if t.Seq < b.Tip.Seq {
			s, err := l.read(r, p)
			if err != nil {
				return Pos{}, false, err
			}
			header, _ := split(s.raw)
			hash = hashHeader(header)
		}
		if hash == t.Hash {
			return p, true, nil
		}
	}
	return Pos{}, false, nil
}

// A Slot is where an entry will go.
type Slot struct {
	Pos
	// Fork is set if the device has signed another entry with this number.
	Fork   bool
	parent int
}

// Place finds the slot for an entry, or the reason that it has none. A slot
// is good until the next append.
func (l *Logs) Place(r Reader, e *Entry) (Slot, error) {
	if e.PackID() != l.pack {
		return Slot{}, fmt.Errorf("%v %w", e, ErrWrongPack)
	}
	switch _, held, err := l.Find(r, Tip{Device: e.Device, Seq: e.Seq, Hash: e.Hash}); {
	case err != nil:
		return Slot{}, err
	case held:
		return Slot{}, fmt.Errorf("%v is %w", e, ErrDuplicate)
	}
	branches := l.Branches(e.Device)
	slot := Slot{Pos: Pos{len(l.branches), e.Seq}, Fork: branches > 0, parent: -1}
	if e.Seq > 1 {
		prev, held, err := l.Find(r, Tip{Device: e.Device, Seq: e.Seq - 1, Hash: e.Prev})
		switch {
		case err != nil:
			return Slot{}, err
		case !held:
			return Slot{}, fmt.Errorf("%v %w", e, ErrDangling)
		case l.branches[prev.Branch].Person != e.Person:
			return Slot{}, fmt.Errorf("%v is %w: its log is another person's", e, ErrMalformed)
		case prev.Seq == l.branches[prev.Branch].Tip.Seq:
			return Slot{Pos: Pos{prev.Branch, e.Seq}}, nil
		}
		slot.parent = prev.Branch
	}
	if branches >= MaxBranches {
		return Slot{}, fmt.Errorf("%v: %w", e, ErrForks)
	}
	return slot, nil
}

// Append puts an entry in the slot that [Logs.Place] found for it.
func (l *Logs) Append(w Writer, e *Entry, s Slot) {
	if s.Branch == len(l.branches) {
		l.branches = append(l.branches, branch{Person: e.Person, Parent: s.parent, First: e.Seq})
	}
	b := &l.branches[s.Branch]
	b.Tip = Tip{Device: e.Device, Seq: e.Seq, Hash: e.Hash}
	l.count++
	value := make([]byte, 0, binary.MaxVarintLen64+len(e.raw))
	w.Put(l.entryKey(s.Pos), append(binary.AppendUvarint(value, l.count), e.raw...))
	w.Put(l.branchKey(s.Branch), ontology.Encode(b))
}
