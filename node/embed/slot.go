package embed

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Phase is how far a chosen model has come.
type Phase string

// The phases of a [Slot].
const (
	PhaseOff         Phase = "off"
	PhaseLoading     Phase = "loading"
	PhaseDownloading Phase = "downloading"
	PhaseReady       Phase = "ready"
	PhaseFailed      Phase = "failed"
)

// State is how a [Slot] stands. It holds no key.
type State struct {
	Name    string `json:"name"`
	Phase   Phase  `json:"state"`
	Percent int    `json:"percent,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// A failed model is tried again ever more rarely. A download is dearer than a look at a
// folder or an endpoint.
const firstRetry, lastRetry, lastDownloadRetry = 2 * time.Second, time.Minute, time.Hour

const loadPatience = 2 * time.Second

// A Slot keeps one model in service for a long-running program. In the background it
// downloads and opens the model that was chosen, and tries again while that fails.
type Slot[M any] struct {
	// BeforeDownload, if set before the first [Slot.Set], may hold a download back.
	BeforeDownload func(context.Context) error

	open    func(context.Context, Spec) (*M, error)
	install func(*M) error

	changing sync.Mutex // orders Set and Close
	stop     func()
	closed   bool
	spec     Spec

	mu    sync.Mutex
	state State
	// loading ends with the first attempt to open, or after loadPatience.
	loading context.Context
	loaded  context.CancelFunc
}

// NewSlot returns a slot that is off. It passes install each model that becomes ready, and
// nil when none may be used. Until then the last one stays in service.
func NewSlot[M any](open func(context.Context, Spec) (*M, error), install func(*M) error) *Slot[M] {
	s := &Slot[M]{open: open, install: install, stop: func() {}, spec: Spec{Model: Off}}
	s.report(s.spec, State{Phase: PhaseOff})
	return s
}

// Check says whether spec would work, as far as that can be known without a download.
func (s *Slot[M]) Check(ctx context.Context, spec Spec) error {
	_, err := s.open(ctx, spec)
	if _, ok := toDownload(spec, err); ok || errors.Is(err, ErrOff) {
		return nil
	}
	return err
}

// Set starts on spec and returns without waiting for it.
func (s *Slot[M]) Set(spec Spec) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.set(spec)
}

// Retry starts afresh on the model that was chosen.
func (s *Slot[M]) Retry() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	return s.set(s.spec)
}

func (s *Slot[M]) set(spec Spec) error {
	if s.closed {
		return nil
	}
	s.stop()
	// An endpoint that the person has left gets no more text, even if meaning then pauses.
	if spec.IsOff() || (s.spec.Endpoint != "" && s.spec.Endpoint != spec.Endpoint) {
		if err := s.install(nil); err != nil {
			return err
		}
	}
	if s.spec = spec; spec.IsOff() {
		s.report(spec, State{Phase: PhaseOff})
		return nil
	}
	s.report(spec, State{Phase: PhaseLoading})
	ctx, cancel := context.WithCancel(context.Background())
	var worker sync.WaitGroup
	worker.Go(func() { s.keepTrying(ctx, spec) })
	s.stop = func() { cancel(); worker.Wait() }
	return nil
}

// Close stops the background work, and waits for it.
func (s *Slot[M]) Close() {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.closed = true
	s.stop()
}

// State says how the chosen model stands.
func (s *Slot[M]) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *Slot[M]) report(spec Spec, state State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state.Name = spec.String()
	s.state = state
	if s.loading != nil {
		s.loaded()
		s.loading = nil
	}
	if state.Phase == PhaseLoading {
		s.loading, s.loaded = context.WithTimeout(context.Background(), loadPatience)
	}
}

// AwaitLoad waits briefly for a model that is being opened, and never for a download.
func (s *Slot[M]) AwaitLoad(ctx context.Context) {
	s.mu.Lock()
	loading := s.loading
	s.mu.Unlock()
	if loading != nil {
		select {
		case <-loading.Done():
		case <-ctx.Done():
		}
	}
}

func (s *Slot[M]) keepTrying(ctx context.Context, spec Spec) {
	longest := lastRetry
	if _, named := spec.Card(); named {
		longest = lastDownloadRetry
	}
	for wait := firstRetry; ; wait = min(2*wait, longest) {
		err := s.try(ctx, spec)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			s.report(spec, State{Phase: PhaseReady})
			return
		}
		s.report(spec, State{Phase: PhaseFailed, Problem: err.Error()})
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func (s *Slot[M]) try(ctx context.Context, spec Spec) error {
	m, err := s.open(ctx, spec)
	if card, ok := toDownload(spec, err); ok {
		progress := func(bytes int64) {
			s.report(spec, State{Phase: PhaseDownloading, Percent: int(100 * bytes / card.Size)})
		}
		progress(0)
		if s.BeforeDownload != nil {
			if err := s.BeforeDownload(ctx); err != nil {
				return err
			}
		}
		if failed := card.Pull(ctx, progress); failed != nil {
			if errors.Is(err, ErrDamaged) {
				return errors.Join(err, failed)
			}
			return failed
		}
		m, err = s.open(ctx, spec)
	}
	if err != nil {
		return err
	}
	return s.install(m)
}

// toDownload reports whether a download would cure the error with which spec failed to open.
func toDownload(spec Spec, err error) (Card, bool) {
	card, named := spec.Card()
	return card, named && (errors.Is(err, ErrMissing) || errors.Is(err, ErrDamaged))
}
