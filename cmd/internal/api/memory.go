package api

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// restAfter is how long after the last collection the work counts as over.
	restAfter = 5 * time.Second
	// worthReturning is how much must have been allocated since memory was last returned.
	worthReturning = 2 << 20
	// maxGarbage is how far a large heap grows between collections. Most of it is
	// the index, which holds few pointers, so that collecting more often is cheap.
	maxGarbage = 64 << 20
)

// returnMemory gives the system back what a burst of work left behind, which
// Go would keep for minutes. Only a collection wakes it, so it costs nothing at rest.
func returnMemory(ctx context.Context) {
	collected := make(chan struct{}, 1)
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var returnedAt uint64
	percent := 100
	rest := time.NewTimer(restAfter)
	defer rest.Stop()
	signalCollection(collected)
	for {
		select {
		case <-ctx.Done():
			return
		case <-collected:
			signalCollection(collected)
			rest.Reset(restAfter)
			if metrics.Read(live); gcPercent(live[0].Value.Uint64()) != percent {
				percent = gcPercent(live[0].Value.Uint64())
				debug.SetGCPercent(percent)
			}
		case <-rest.C:
			if metrics.Read(allocated); allocated[0].Value.Uint64()-returnedAt >= worthReturning {
				runtime.GC() // a sync.Pool lets go at the second collection
				debug.FreeOSMemory()
				returnedAt = allocated[0].Value.Uint64()
			}
		}
	}
}

// gcPercent keeps a large heap from doubling, but not so tightly that collecting crowds out work.
func gcPercent(live uint64) int { return int(max(25, 100*maxGarbage/max(live, maxGarbage))) }

// signalCollection sends on c after the next collection.
func signalCollection(c chan<- struct{}) {
	runtime.AddCleanup(new(*byte), func(c chan<- struct{}) { c <- struct{}{} }, c)
}
