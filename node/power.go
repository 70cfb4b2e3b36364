package node

import (
	"context"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"kith/node/replica"
	"kith/ontology"
)

const powerKey = "/power"

const (
	// A burst of syncing comes every burstEvery, and ends when nothing has happened for burstFor.
	burstEvery, burstFor = 15 * time.Minute, 15 * time.Second
	// askedFor is how long the network stays up after an act that needs it, such as an invite.
	askedFor = 10 * time.Minute
)

// Power is this device's profile, and its surroundings as they were last reported.
type Power struct {
	Low bool `json:"low"`
	// OnMetered lets the low-power profile sync on a metered network.
	OnMetered bool `json:"on_metered"`
	Charging  bool `json:"charging"`
	Metered   bool `json:"metered"`
	// Open is set while the person has the app before them. A restart clears it.
	Open bool `json:"open"`
}

func (p Power) mayWork() bool     { return !p.Low || p.Charging }
func (p Power) mayDownload() bool { return !p.Low || p.Charging && !p.Metered }
func (p Power) maySync() bool     { return !p.Low || p.OnMetered || !p.Metered }
func (p Power) staysOnline() bool { return p.maySync() && (p.mayWork() || p.Open) }

// A governor says when the network and the heavy work may run.
type governor struct {
	setting sync.Mutex // orders changes on their way to the store

	mu           sync.Mutex
	power        Power
	burst, asked time.Time     // when each ends
	changed      chan struct{} // closed and replaced at each change
}

func (g *governor) open(n *Node) error {
	phone := runtime.GOOS == "android"
	g.power, g.changed = Power{Low: phone, Charging: !phone}, make(chan struct{})
	saved, err := n.store.Get(powerKey)
	if saved != nil {
		err = ontology.Decode(saved, &g.power)
	}
	g.power.Open, g.burst = false, time.Now().Add(burstFor)
	return err
}

func (g *governor) change(f func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	f()
	close(g.changed)
	g.changed = make(chan struct{})
}

// state also says how much longer the network is wanted, if it does not stay online anyway.
func (g *governor) state() (p Power, left time.Duration, changed <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if left = time.Until(g.asked); g.power.maySync() {
		left = max(left, time.Until(g.burst))
	}
	return g.power, left, g.changed
}

func (g *governor) wantsNetwork() bool {
	p, left, _ := g.state()
	return p.staysOnline() || left > 0
}

func (g *governor) beginBurst() { g.change(func() { g.burst = time.Now().Add(burstFor) }) }
func (g *governor) ask()        { g.change(func() { g.asked = time.Now().Add(askedFor) }) }

// await returns once something is allowed, or ctx has ended.
func (g *governor) await(ctx context.Context, allowed func(Power) bool) error {
	for {
		p, _, changed := g.state()
		if allowed(p) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// governNetwork takes the network down between bursts. What is written or received begins one.
func governNetwork(n *Node) {
	stop := n.replica.Watch(func(u *replica.Update) {
		if p, _, _ := n.power.state(); p.Low && (u.Received || len(u.Written) > 0) {
			n.power.beginBurst()
		}
	})
	n.workers.Go(func() {
		defer stop()
		for {
			p, left, changed := n.power.state()
			if err := n.network.step(n.life); err != nil && n.life.Err() == nil {
				slog.Error("syncing", "error", err)
			}
			var over, next <-chan time.Time
			if !p.staysOnline() && left > 0 {
				over = time.After(left)
			} else if !p.staysOnline() {
				next = time.After(burstEvery)
			}
			select {
			case <-changed:
			case <-over:
			case <-next:
				n.power.beginBurst()
			case <-n.life.Done():
				return
			}
		}
	})
}

// PowerRequest changes the fields of [Power] that are not nil.
type PowerRequest struct {
	Low       *bool `json:"low,omitempty"`
	OnMetered *bool `json:"on_metered,omitempty"`
	Charging  *bool `json:"charging,omitempty"`
	Metered   *bool `json:"metered,omitempty"`
	Open      *bool `json:"open,omitempty"`
}

// SetPower changes the profile or reports the surroundings, and returns both.
func SetPower(_ context.Context, s *Session, req PowerRequest) (Power, error) {
	s.power.setting.Lock()
	defer s.power.setting.Unlock()
	p, _, _ := s.power.state()
	if req == (PowerRequest{}) {
		return p, nil
	}
	if err := s.needsPerson("change a setting"); err != nil {
		return p, err
	}
	before := p
	for field, value := range map[*bool]*bool{&p.Low: req.Low, &p.OnMetered: req.OnMetered, &p.Charging: req.Charging, &p.Metered: req.Metered, &p.Open: req.Open} {
		if value != nil {
			*field = *value
		}
	}
	if p == before {
		return p, nil
	}
	s.power.change(func() { s.power.power = p }) // it holds even if the disk is full
	return p, s.store.Put(powerKey, ontology.Encode(p))
}

// Burst syncs now, and returns when nothing more is coming. A phone stays awake for as long.
func Burst(ctx context.Context, s *Session, _ struct{}) (Network, error) {
	if p, _, _ := s.power.state(); !p.maySync() {
		return Network{}, Fault("").Errorf("this network is metered; `kith power --on-metered` allows syncing on it")
	}
	s.power.beginBurst()
	if err := s.network.step(ctx); err != nil {
		return Network{}, err
	}
	for {
		s.power.mu.Lock()
		left := time.Until(s.power.burst) - time.Second // the last look is taken while it is up
		s.power.mu.Unlock()
		if running, _ := s.network.state(); left <= 0 || running == nil {
			s.view = s.replica.View()
			return Peers(ctx, s, "")
		}
		select {
		case <-time.After(left):
		case <-ctx.Done():
			return Network{}, ctx.Err()
		}
	}
}
