package recall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
)

const (
	fillBatch  = 32
	maxPause   = 30 * time.Second // after failures
	maxGiveWay = 5 * time.Second  // to writers, before each batch
)

// arrivals tell the filler that docs have come, and whether more are likely.
// Writers wait for their answer and the filler does not, so it gives way.
type arrivals struct {
	wake chan struct{}

	mu         sync.Mutex
	last, lull time.Time
}

func (a *arrivals) note(docs int) {
	const betweenBatches, betweenWrites = 500 * time.Millisecond, 50 * time.Millisecond
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if docs > fillBatch {
		a.lull = now.Add(betweenBatches)
	} else if now.Sub(a.last) < betweenWrites {
		a.lull = now.Add(betweenWrites)
	}
	a.last = now
	select {
	case a.wake <- struct{}{}:
	default:
	}
}

func (a *arrivals) awaitLull(ctx context.Context) {
	for giveUp := time.Now().Add(maxGiveWay); ctx.Err() == nil; {
		a.mu.Lock()
		wait := min(time.Until(a.lull), time.Until(giveUp))
		a.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// A filler embeds the docs that have no vector in a space, newest first.
type filler struct {
	x       *Index
	space   *space
	waiting []uint32 // taken from the end
	seen    int      // the docs before it have been put in line
	settled bool     // other models' files are gone
}

func (f *filler) run(ctx context.Context) {
	var pause time.Duration
	for ctx.Err() == nil {
		f.x.added.awaitLull(ctx)
		if f.line(); len(f.waiting) == 0 {
			f.x.models.items.note(f.settle())
			select {
			case <-f.x.added.wake:
			case <-ctx.Done():
			}
			continue
		}
		// After a failure docs go one by one, and one that fails goes to the
		// back, so that a text which the model refuses holds up no other.
		size := fillBatch
		if pause > 0 {
			size = 1
		}
		rest := max(0, len(f.waiting)-size)
		err := f.embed(ctx, f.waiting[rest:])
		if f.x.models.items.note(err); err == nil {
			f.waiting, pause = f.waiting[:rest], 0
			continue
		}
		if size == 1 {
			f.waiting = slices.Insert(f.waiting[:rest], 0, f.waiting[rest])
		}
		pause = min(max(2*pause, 100*time.Millisecond), maxPause)
		select {
		case <-time.After(pause):
		case <-f.x.added.wake:
		case <-ctx.Done():
		}
	}
}

func (f *filler) line() {
	f.x.mu.RLock()
	defer f.x.mu.RUnlock()
	for ; f.seen < len(f.x.docs); f.seen++ {
		if doc := uint32(f.seen); f.x.docs[doc].length > 0 && !f.space.has(doc) {
			f.waiting = append(f.waiting, doc)
		}
	}
}

func (f *filler) embed(ctx context.Context, docs []uint32) error {
	x := f.x
	// A doc may be erased while it waits, and again while the model runs.
	needless := func(doc uint32) bool { return x.docs[doc].length == 0 || f.space.has(doc) }
	x.mu.RLock()
	docs = slices.DeleteFunc(slices.Clone(docs), needless)
	x.mu.RUnlock()
	if len(docs) == 0 {
		return nil
	}
	texts, err := x.models.textsOf(ctx, docs, func(d Doc) string { return d.Text })
	if err != nil {
		return err
	}
	vectors, err := f.space.model.Items(ctx, texts)
	if err != nil {
		return err
	}
	if len(vectors) != len(docs) {
		return fmt.Errorf("the model gave %d vectors for %d texts", len(vectors), len(docs))
	}

	x.writing.Lock()
	defer x.writing.Unlock()
	x.mu.Lock()
	defer x.mu.Unlock()
	for i, doc := range docs {
		if needless(doc) {
			continue
		}
		if err := f.space.put(x.dir, doc, vectors[i]); err != nil {
			return err
		}
	}
	if x.answering != f.space && f.space.count >= x.answering.count {
		old := x.answering
		x.answering = f.space
		return old.close()
	}
	return nil
}

// settle deletes the vectors of other models, once this one has them all.
func (f *filler) settle() error {
	if f.settled {
		return nil
	}
	x := f.x
	x.writing.Lock()
	defer x.writing.Unlock()
	var err error
	x.mu.Lock()
	if x.answering != f.space {
		err, x.answering = x.answering.close(), f.space
	}
	x.mu.Unlock()
	f.settled = true
	return errors.Join(err, eachVectorFile(x.dir, vectorPrefix, func(path string, _ int) error {
		if own := f.space.file.File; own != nil && own.Name() == path {
			return nil
		}
		return os.Remove(path)
	}))
}
