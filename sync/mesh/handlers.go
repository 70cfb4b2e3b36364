package mesh

import (
	"sync"

	"github.com/libp2p/go-libp2p/core/network"
)

// Handlers lets an owner wait for its stream handlers, which libp2p does not.
type Handlers struct {
	mu      sync.Mutex
	streams map[network.Stream]struct{}
	closed  bool
	wg      sync.WaitGroup
}

// Track wraps handle so that [Handlers.Close] ends it and waits for it.
func (h *Handlers) Track(handle network.StreamHandler) network.StreamHandler {
	return func(s network.Stream) {
		h.mu.Lock()
		if h.closed {
			h.mu.Unlock()
			_ = s.Reset()
			return
		}
		if h.streams == nil {
			h.streams = map[network.Stream]struct{}{}
		}
		h.streams[s] = struct{}{}
		h.wg.Add(1)
		h.mu.Unlock()
		defer h.wg.Done()

		handle(s)

		h.mu.Lock()
		delete(h.streams, s)
		h.mu.Unlock()
	}
}

// Close resets the open streams, refuses new ones, and waits for every handler.
func (h *Handlers) Close() {
	h.mu.Lock()
	h.closed = true
	for s := range h.streams {
		_ = s.Reset()
	}
	h.mu.Unlock()
	h.wg.Wait()
}
