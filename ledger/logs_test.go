package ledger

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"

	"kith/ontology"
)

type memory map[string][]byte

func (m memory) Get(key string) ([]byte, error) { return m[key], nil }
func (m memory) Put(key string, value []byte)   { m[key] = value }

var pack = ontology.PackID{1}

type holder struct {
	*Logs
	memory
}

func newHolder() holder { return holder{NewLogs(pack), memory{}} }

func (h holder) add(e *Entry) error {
	slot, err := h.Place(h.memory, e)
	if err == nil {
		h.Append(h.memory, e, slot)
	}
	return err
}

func (h holder) write(t *testing.T, device byte, time int64) *Entry {
	header := h.Next(ontology.DeviceID(key(device)[32:]))
	header.Time = time
	e := sign(t, header, key(device))
	if err := h.add(e); err != nil {
		t.Fatal(err)
	}
	return e
}

// pull returns how many entries were sent.
func (h holder) pull(t *testing.T, from holder) (sent int) {
	have, _ := h.Have(h.memory, from.Tips())
	cut, _, _ := from.Cut(from.memory, have)
	err := from.Walk(from.memory, cut, func(e *Entry, _ Pos) error {
		sent++
		if err := h.add(e); !errors.Is(err, ErrDuplicate) {
			return err
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return sent
}

func TestHoldersOfForkedLogsConvergeAndGoQuiet(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		a, b, c := newHolder(), newHolder(), newHolder()
		all := []holder{a, b, c}
		for step := range int64(40) {
			if h := all[random.IntN(3)]; random.IntN(4) > 0 {
				h.write(t, byte(random.IntN(2)), step) // all three sign with the same two keys
			} else {
				h.pull(t, all[random.IntN(3)])
			}
		}
		a.pull(t, b)
		a.pull(t, c)
		b.pull(t, a)
		c.pull(t, b)
		device := ontology.DeviceID(key(0)[32:])
		reloaded, err := LoadLogs(c.memory, pack)
		if err != nil || a.Digest() != b.Digest() || a.Digest() != reloaded.Digest() || a.Len() != reloaded.Len() || a.ForkedAt(device) != c.ForkedAt(device) {
			t.Fatalf("seed %d: the holders differ (%v)", seed, err)
		}
		if sent := a.pull(t, c) + c.pull(t, a); sent > 0 {
			t.Fatalf("seed %d: agreed holders sent %d entries", seed, sent)
		}
	}
}

func TestAHolderThatIsBehindSendsNothing(t *testing.T) {
	ahead, behind := newHolder(), newHolder()
	ahead.write(t, 1, 1)
	behind.pull(t, ahead)
	ahead.write(t, 1, 2)
	if sent, got := ahead.pull(t, behind), behind.pull(t, ahead); sent != 0 || got != 1 {
		t.Errorf("sent %d and got %d", sent, got)
	}
}

func TestAnEntryNeedsItsPlace(t *testing.T) {
	author, h := newHolder(), newHolder()
	first, _, third := author.write(t, 1, 1), author.write(t, 1, 2), author.write(t, 1, 3)
	if err := h.add(first); err != nil {
		t.Fatal(err)
	}
	for want, e := range map[error]*Entry{
		ErrDuplicate: first,
		ErrDangling:  third,
		ErrWrongPack: sign(t, Header{Pack: ontology.PackID{2}, Seq: 1}, key(1)),
		ErrMalformed: sign(t, Header{Pack: pack, Seq: 2, Prev: first.Hash, Person: ontology.PersonID{7}}, key(1)),
	} {
		if err := h.add(e); !errors.Is(err, want) || h.Len() != 1 {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAnAuditNamesTheDamagedEntry(t *testing.T) {
	second := NewLogs(pack).entryKey(Pos{0, 2})
	for want, damage := range map[string]func(holder){
		"signature does not match": func(h holder) { h.memory[second][len(h.memory[second])-1]++ },
		"missing from the store":   func(h holder) { delete(h.memory, second) },
		"stands in its place":      func(h holder) { h.memory[second] = h.memory[h.entryKey(Pos{0, 1})] },
		"the chain is broken": func(h holder) {
			h.memory[second] = append([]byte{2}, sign(t, Header{Pack: pack, Seq: 2, Prev: ontology.Hash{1}}, key(1)).Bytes()...)
		},
	} {
		h := newHolder()
		for i := range int64(3) {
			h.write(t, 1, i)
		}
		damage(h)
		var faults []string
		h.Audit(h.memory, func(*Entry) {}, func(err error) { faults = append(faults, err.Error()) })
		if len(faults) != 1 || !strings.HasPrefix(faults[0], "entry 2 of device") || !strings.Contains(faults[0], want) {
			t.Errorf("want %q, got %q", want, faults)
		}
	}
}
