package catchup

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"kith/sync/mesh"
	"kith/sync/relay"
)

// A courier is this device's dealings with one relay's mailbox.
type courier struct {
	s       *Syncer
	box     relay.Mailbox
	stop    context.CancelFunc
	done    chan struct{}
	due     signal // there may be something to leave
	reached signal // the connection to the relay changed
	rosters signal // letters that were nobody's may now be a member's

	routes map[*link]*route // for run's goroutine alone

	mu     sync.Mutex
	fault  error
	served map[*link]uint32 // the epoch at which all of a device's mail was at the relay
}

func (s *Syncer) setCouriers(relays map[peer.ID]bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for id, c := range s.couriers {
		if c.rosters.raise(); !relays[id] {
			c.stop()
			delete(s.couriers, id)
		}
	}
	for id := range relays {
		if s.couriers[id] == nil {
			ctx, stop := context.WithCancel(s.ctx)
			c := &courier{
				s: s, box: relay.Mailbox{Host: s.mesh.Host(), Relay: id}, stop: stop, done: make(chan struct{}),
				due: newSignal(), reached: newSignal(), rosters: newSignal(), routes: map[*link]*route{}, served: map[*link]uint32{},
			}
			s.couriers[id] = c
			s.wg.Go(func() { c.run(ctx) })
		}
	}
}

func (c *courier) run(ctx context.Context) {
	defer close(c.done)
	for delay := minRetry / 8; ctx.Err() == nil; {
		var retry <-chan time.Time
		if began := time.Now(); c.s.mesh.Connected(c.box.Relay) {
			// A first visit may come before the mesh has shown the relay its secret.
			err := c.visit(ctx)
			if err == nil {
				return
			}
			c.setFault(err)
			if delay = min(2*delay, rest); time.Since(began) > rest {
				delay = minRetry / 8
			}
			retry = time.After(delay)
		}
		select {
		case <-c.s.closing:
			// A node that has only just started still gets to leave its mail.
			if c.s.mesh.Reach(c.box.Relay).Trouble != nil {
				return
			}
			sleep(ctx, minRetry/8)
		case <-c.reached:
			delay = minRetry / 8
		case <-retry:
		case <-ctx.Done():
		}
	}
}

// visit collects and leaves letters for as long as the relay answers. It
// returns nil once the syncer is closing and the last mail is left.
func (c *courier) visit(ctx context.Context) error {
	for _, r := range c.routes {
		r.toldAt = time.Time{} // the relay may have lost or dropped what was left
	}
	for after, closing := int64(relay.Now), false; ; {
		letters, err := c.await(ctx, after, &closing)
		if err != nil {
			return err
		}
		for _, letter := range letters {
			if err := c.collect(ctx, letter); err != nil && !errors.Is(err, relay.ErrGone) {
				return err
			}
			after = letter.Stamp
		}
		after = max(after, 0)
		if err = c.leaveAll(ctx, closing); err != nil && !errors.Is(err, relay.ErrFull) {
			return err
		}
		if c.setFault(err); closing {
			return nil
		}
	}
}

// await returns the letters after a stamp, or none if there is other work to do.
func (c *courier) await(ctx context.Context, after int64, closing *bool) ([]relay.Letter, error) {
	if after == relay.Now {
		return c.box.List(ctx, relay.Now)
	}
	var (
		letters []relay.Letter
		err     error
		listed  = make(chan struct{})
	)
	listing, cancel := context.WithCancel(ctx)
	go func() {
		defer close(listed)
		letters, err = c.box.List(listing, after)
	}()
	defer func() { cancel(); <-listed }()
	select {
	case <-listed:
		return letters, err
	case <-c.rosters:
		return c.box.List(ctx, relay.Now)
	case <-c.s.closing:
		*closing = true
	case <-c.due:
	case <-time.After(time.Hour): // a full mailbox may have emptied
	}
	return nil, nil
}

// packs returns those that use this relay.
func (c *courier) packs() []*pack {
	return slices.DeleteFunc(c.s.allPacks(), func(p *pack) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return !slices.ContainsFunc(p.relays, func(r mesh.Relay) bool { return r.ID == c.box.Relay })
	})
}

func (c *courier) setFault(err error) {
	if err != nil && !errors.Is(err, relay.ErrFull) {
		err = errors.New("the relay's mailbox does not answer")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fault = err
}

func (c *courier) status(p *pack) (waiting int, fault error) {
	links := p.allLinks()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, l := range links {
		if epoch, ok := c.served[l]; (!ok || epoch != p.epoch.Load()) && !c.s.mesh.Connected(l.peer) {
			waiting++
		}
	}
	return waiting, c.fault
}
