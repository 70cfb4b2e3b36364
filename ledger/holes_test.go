package ledger

import (
	"maps"
	"slices"
	"testing"
)

func TestOnlyTheLostEntriesFillTheirHoles(t *testing.T) {
	h, twin := newHolder(), newHolder()
	var log []*Entry
	for i := range int64(5) {
		log = append(log, h.write(t, 1, i))
		h.write(t, 2, i)
		if i == 1 {
			twin.pull(t, h)
		}
	}
	forked := twin.write(t, 1, 99) // a sound third entry, but not the one that the fourth follows
	whole := maps.Clone(h.memory)
	for _, lost := range [][]uint64{{3}, {5}, {1, 2, 3}} {
		for _, seq := range lost {
			delete(h.memory, h.entryKey(Pos{0, seq}))
		}
		sound, holes := h.Survey(h.memory)
		if len(holes) != len(lost) || len(sound) != 10-len(lost) {
			t.Fatalf("lost %v: found %v", lost, holes)
		}
		for _, hole := range holes {
			if h.Fill(h.memory, hole, forked) || h.Fill(h.memory, hole, log[3]) || !h.Fill(h.memory, hole, log[hole.Pos.Seq-1]) {
				t.Errorf("lost %v: %+v took the wrong entry", lost, hole)
			}
		}
		if !maps.EqualFunc(h.memory, whole, slices.Equal) {
			t.Errorf("lost %v: the store is not as it was", lost)
		}
	}
}
