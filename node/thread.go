package node

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"kith/node/replica"
	"kith/ontology"
)

// threadPrefix, a blinded thread and a row number hold the ids that the item cites.
const threadPrefix = "/thread/"

// blinded names a text in a key, where the text itself must never stand.
func blinded(v *replica.View, domain, text string) string {
	sum := v.Identity.Blind(domain, []byte(text))
	return fmt.Sprintf("%x", sum[:16])
}

func blindThread(v *replica.View, thread string) string {
	return blinded(v, "thread", strings.ToLower(strings.TrimSpace(thread)))
}

// fileUnderThread notes the piece of work that an item is part of. A turn of a conversation is not work.
func fileUnderThread(tx *replica.Tx, item *replica.Settled) {
	if it := item.Item; it != nil && it.Thread != "" && it.Turn == 0 {
		value := binary.BigEndian.AppendUint32(nil, uint32(item.Row))
		for _, id := range it.Evidence {
			value = append(value, id[:]...)
		}
		tx.Store.Put(fmt.Sprintf("%s%s/%08x", threadPrefix, blindThread(tx.View, it.Thread), item.Row), value)
	}
}

// A thread is the items of one piece of work, in any state, in the order in which they came.
type thread struct {
	rows []replica.Row
	// cited counts, for each item, the others that the caller may recall and that rest on it.
	cited map[ontology.ID]int
}

func (s *Session) thread(blind string) (thread, error) {
	t, recallable := thread{cited: map[ontology.ID]int{}}, replica.PerClass(s.view, s.recallable)
	err := s.store.Scan(threadPrefix+blind+"/", func(_, value []byte) error {
		if row, ok := s.view.RowAt(int(binary.BigEndian.Uint32(value))); ok {
			if t.rows = append(t.rows, row); recallable(row.Class) != nil {
				for id := range slices.Chunk(value[4:], len(row.ID)) {
					t.cited[ontology.ID(id)]++
				}
			}
		}
		return nil
	})
	return t, err
}

// recallable returns the standing through which the caller may recall a class's items, or nil.
func (s *Session) recallable(c *replica.Class) *ontology.Standing {
	if st, sight := s.viewer.Best(c.Standings); sight == ontology.Recallable {
		return st
	}
	return nil
}
