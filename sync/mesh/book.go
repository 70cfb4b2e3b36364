package mesh

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
)

const bookKey = "/mesh/book"

// A Store keeps values across restarts. Get returns nil for a missing key.
type Store interface {
	Get(key string) ([]byte, error)
	Put(key string, value []byte) error
}

// A book remembers this device's port, and where and when members were found.
type book struct {
	store Store

	mu    sync.Mutex
	saved struct {
		Port    int
		Version uint64 // counts changes to any page's Own
		Pages   map[string]*page
	}
}

type page struct {
	Own     []ma.Multiaddr // from the device itself
	Heard   []ma.Multiaddr // from others, newest first; it never displaces Own
	Version uint64
	Seen    time.Time
}

func openBook(store Store) (*book, error) {
	b := &book{store: store}
	b.saved.Pages = map[string]*page{}
	raw, err := store.Get(bookKey)
	if err != nil || raw == nil {
		return b, err
	}
	return b, json.Unmarshal(raw, &b.saved)
}

func (b *book) save() error {
	raw, err := json.Marshal(&b.saved)
	if err != nil {
		return err
	}
	return b.store.Put(bookKey, raw)
}

func (b *book) port() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.saved.Port
}

func (b *book) setPort(port int) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.saved.Port == port {
		return nil
	}
	b.saved.Port = port
	return b.save()
}

func (b *book) page(id peer.ID) page {
	b.mu.Lock()
	defer b.mu.Unlock()
	if p := b.saved.Pages[id.String()]; p != nil {
		return *p
	}
	return page{}
}

func (b *book) edit(id peer.ID) *page {
	p := b.saved.Pages[id.String()]
	if p == nil {
		p = new(page)
		b.saved.Pages[id.String()] = p
	}
	return p
}

// saw records that id is or just was connected, and the addresses it gave, if any.
func (b *book) saw(id peer.ID, addrs []ma.Multiaddr) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.edit(id)
	moved := len(addrs) > 0 && !slices.EqualFunc(p.Own, addrs, ma.Multiaddr.Equal)
	if moved {
		b.saved.Version++
		p.Own, p.Version = addrs, b.saved.Version
	} else if time.Since(p.Seen) < time.Minute {
		return nil
	}
	p.Seen = time.Now().Round(0)
	return b.save()
}

// hear adds second-hand addresses and reports whether any was new. They reach
// the disk with the next save.
func (b *book) hear(id peer.ID, addrs []ma.Multiaddr) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.edit(id)
	fresh := slices.DeleteFunc(addrs, func(a ma.Multiaddr) bool {
		return slices.ContainsFunc(p.Own, a.Equal) || slices.ContainsFunc(p.Heard, a.Equal)
	})
	all := slices.Concat(fresh, p.Heard)
	p.Heard = all[:min(len(all), maxAddrs)]
	return len(fresh) > 0
}

func (b *book) flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.save()
}

// A Sighting is where one device said that it listens.
type Sighting struct {
	_     struct{} `cbor:",toarray"`
	ID    peer.ID
	Addrs [][]byte
}

// Sightings lists those of ids whose addresses changed after the mark since,
// and returns the mark to pass next time.
func (m *Mesh) Sightings(ids []peer.ID, since uint64) (news []Sighting, mark uint64) {
	m.book.mu.Lock()
	defer m.book.mu.Unlock()
	if since == m.book.saved.Version {
		return nil, since
	}
	for _, id := range ids {
		if p := m.book.saved.Pages[id.String()]; p != nil && p.Version > since {
			news = append(news, Sighting{ID: id, Addrs: EncodeAddrs(p.Own)})
		}
	}
	return news, m.book.saved.Version
}

// Hear takes a member's word for where other members are, and tries it at once.
func (m *Mesh) Hear(news []Sighting) {
	changed := false
	for _, s := range news {
		changed = m.hear(s.ID, DecodeAddrs(s.Addrs)) || changed
	}
	if changed {
		m.report(m.book.flush())
	}
}

func (m *Mesh) hear(id peer.ID, addrs []ma.Multiaddr) bool {
	m.mu.Lock()
	k := m.kept[id]
	m.mu.Unlock()
	if k == nil || !m.book.hear(id, m.mode.usable(addrs)) {
		return false
	}
	k.hurry()
	return true
}

func (m *Mesh) report(err error) {
	if err != nil {
		m.log.Warn("addresses were not saved", "err", err)
	}
}

// EncodeAddrs gives addresses in their binary form.
func EncodeAddrs(addrs []ma.Multiaddr) [][]byte {
	out := make([][]byte, len(addrs))
	for i, a := range addrs {
		out[i] = a.Bytes()
	}
	return out
}

// DecodeAddrs skips what it cannot read: a newer kith may have more transports.
func DecodeAddrs(raw [][]byte) []ma.Multiaddr {
	var out []ma.Multiaddr
	for _, b := range raw {
		if a, err := ma.NewMultiaddrBytes(b); err == nil {
			out = append(out, a)
		}
	}
	return out
}
