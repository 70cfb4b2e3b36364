package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/sync/mesh"
)

// A mailbox is the relay's index of the letters in its store.
type mailbox struct {
	store Store
	quota Quota
	log   *slog.Logger

	// A store is slow, so work on one name is ordered by its stripe and not by mu.
	stripes [256]sync.Mutex

	mu      sync.Mutex
	letters map[Device]map[address]kept // by addressee
	used    map[Device]int64            // by sender
	total   int64
	stamp   int64
	bells   map[Device]chan struct{}
}

type address struct {
	to, from Device
	slot     Slot
}

type kept struct{ size, stamp int64 }

const nameFormat = "%x-%x-%x-%016x"

func (a address) name() string {
	return fmt.Sprintf(nameFormat, a.to, a.from, a.slot.Thread, a.slot.Number)
}

func parseName(name string) (a address, ok bool) {
	var to, from, thread []byte
	_, err := fmt.Sscanf(name, nameFormat, &to, &from, &thread, &a.slot.Number)
	copy(a.to[:], to)
	copy(a.from[:], from)
	copy(a.slot.Thread[:], thread)
	return a, err == nil && a.name() == name
}

func openMailbox(ctx context.Context, store Store, quota Quota, log *slog.Logger) (*mailbox, error) {
	b := &mailbox{
		store: store, quota: quota, log: log,
		letters: map[Device]map[address]kept{}, used: map[Device]int64{}, bells: map[Device]chan struct{}{},
	}
	type found struct {
		address
		Object
	}
	var all []found
	err := store.List(ctx, func(o Object) {
		if a, ok := parseName(o.Name); ok { // anything else in the store is not ours to touch
			all = append(all, found{a, o})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("reading the mailbox: %w", err)
	}
	// A store's clock may be coarse, so a sender's numbers break ties.
	slices.SortFunc(all, func(x, y found) int {
		return cmp.Or(x.Written.Compare(y.Written), cmp.Compare(x.slot.Number, y.slot.Number))
	})
	for _, f := range all {
		b.charge(f.from, cost(f.Size))
		b.file(f.address, cost(f.Size), f.Written)
	}
	return b, nil
}

func cost(size int64) int64 { return max(size, blockSize) }

func (b *mailbox) charge(from Device, size int64) {
	b.total += size
	if b.used[from] += size; b.used[from] == 0 {
		delete(b.used, from)
	}
}

// file lists a letter that is already paid for, and refunds the one it replaces.
func (b *mailbox) file(a address, size int64, at time.Time) {
	if b.letters[a.to] == nil {
		b.letters[a.to] = map[address]kept{}
	}
	b.charge(a.from, -b.letters[a.to][a].size)
	b.stamp = max(b.stamp+1, at.UnixNano())
	b.letters[a.to][a] = kept{size, b.stamp}
	if bell := b.bells[a.to]; bell != nil {
		close(bell)
		delete(b.bells, a.to)
	}
}

func (b *mailbox) answer(ctx context.Context, id peer.ID, req request) reply {
	self, ok := mesh.Device(id)
	if !ok {
		return reply{Status: failed}
	}
	outgoing := address{to: req.Other, from: self, slot: req.Slot}
	incoming := address{to: self, from: req.Other, slot: req.Slot}
	var (
		r   reply
		err error
	)
	switch req.Verb {
	case put:
		err = b.put(ctx, outgoing, req.Data)
	case withdraw:
		err = b.drop(ctx, b.find(req.Other, func(a address, _ kept) bool {
			return a.from == self && a.slot.Thread == req.Slot.Thread
		}))
	case list:
		r.Letters = b.list(ctx, self, req.After)
	case get:
		r.Data, err = b.store.Get(ctx, incoming.name())
	case remove:
		err = b.drop(ctx, []address{incoming})
	default:
		r.Status = failed
	}
	switch {
	case errors.Is(err, ErrFull):
		r.Status = full
	case errors.Is(err, fs.ErrNotExist) && req.Verb == get:
		r.Status = gone
	case err != nil:
		b.log.Warn("the mailbox's store failed", "err", err)
		r.Status = failed
	}
	return r
}

func (b *mailbox) lock(a address) (unlock func()) {
	stripe := &b.stripes[a.to[0]^a.from[0]]
	stripe.Lock()
	return stripe.Unlock
}

func (b *mailbox) put(ctx context.Context, a address, data []byte) error {
	defer b.lock(a)()
	size := cost(int64(len(data)))

	b.mu.Lock()
	growth := size - b.letters[a.to][a].size
	fits := len(data) <= MaxLetter &&
		(growth <= 0 || b.total+growth <= b.quota.Total && b.used[a.from]+growth <= b.quota.Sender)
	if fits {
		b.charge(a.from, size)
	}
	b.mu.Unlock()
	if !fits {
		return ErrFull
	}

	// A write that was cut off half-way could land in the store and not in the index.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	err := b.store.Put(ctx, a.name(), data)

	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.charge(a.from, -size)
	} else {
		b.file(a, size, time.Now())
	}
	return err
}

func (b *mailbox) find(to Device, match func(address, kept) bool) (found []address) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for a, k := range b.letters[to] {
		if match(a, k) {
			found = append(found, a)
		}
	}
	return found
}

func (b *mailbox) drop(ctx context.Context, letters []address) error {
	for _, a := range letters {
		unlock := b.lock(a)
		err := b.store.Delete(ctx, a.name())
		if err == nil {
			b.mu.Lock()
			b.charge(a.from, -b.letters[a.to][a].size)
			if delete(b.letters[a.to], a); len(b.letters[a.to]) == 0 {
				delete(b.letters, a.to)
			}
			b.mu.Unlock()
		}
		unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *mailbox) list(ctx context.Context, to Device, after int64) (letters []Letter) {
	for {
		b.mu.Lock()
		for a, k := range b.letters[to] {
			if k.stamp > after {
				letters = append(letters, Letter{From: a.from, Slot: a.slot, Stamp: k.stamp})
			}
		}
		if len(letters) > 0 || after == Now {
			b.mu.Unlock()
			slices.SortFunc(letters, func(x, y Letter) int { return cmp.Compare(x.Stamp, y.Stamp) })
			return letters[:min(len(letters), maxListed)]
		}
		if b.bells[to] == nil {
			b.bells[to] = make(chan struct{})
		}
		bell := b.bells[to]
		b.mu.Unlock()
		select {
		case <-bell:
		case <-ctx.Done():
			return nil
		}
	}
}

// expire drops the letters that are past their time.
func (b *mailbox) expire(ctx context.Context, now time.Time) {
	cutoff := now.Add(-b.quota.Keep).UnixNano()
	var old []address
	b.mu.Lock()
	for _, letters := range b.letters {
		for a, k := range letters {
			if k.stamp < cutoff {
				old = append(old, a)
			}
		}
	}
	for to, bell := range b.bells { // those who still wait make a new one
		close(bell)
		delete(b.bells, to)
	}
	b.mu.Unlock()
	if err := b.drop(ctx, old); err != nil && ctx.Err() == nil {
		b.log.Warn("old letters were not dropped", "err", err)
	}
}
