package node

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func TestAPowerCutLosesNoAcknowledgedWrite(t *testing.T) {
	r := newRig(t, "Alice")
	for round := range uint64(8) {
		random := rand.New(rand.NewPCG(round, 0))
		cutAfter := 1 + random.IntN(60)
		var mu sync.Mutex
		var acknowledged []string
		var afterCut *vfs.MemFS
		var writers sync.WaitGroup
		for w := range 4 {
			writers.Go(func() {
				for i := range 20 {
					it, err := try(r, "coder", Remember, RememberRequest{Text: fmt.Sprint("fact ", round, w, i)})
					if err != nil {
						t.Error(err)
					}
					mu.Lock()
					if afterCut == nil {
						if acknowledged = append(acknowledged, it.ID); len(acknowledged) == cutAfter {
							// Half of the rounds keep a random part of what was not synced.
							afterCut = r.disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: int(round%2) * 50, RNG: random})
						}
					}
					mu.Unlock()
				}
			})
		}
		writers.Wait()
		r.must(r.Close())
		r.open(r.home, afterCut)
		for _, id := range acknowledged {
			do(r, "coder", Why, id)
		}
		if v := do(r, person, Verify, struct{}{}); !v.OK {
			t.Fatal(v.Problems)
		}
		// The index was ahead of the store, as it is when a store is put back from a copy.
		unique := fmt.Sprintf("zebra%c", 'a'+rune(round))
		do(r, "coder", Remember, RememberRequest{Text: unique})
		r.recalls("coder", unique, unique)
	}
}
