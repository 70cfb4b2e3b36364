package mesh

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
)

const (
	portKey    = "/mesh/port"
	pagePrefix = "/mesh/peer/"
)

// A Store keeps values across restarts. A nil value is a missing key.
type Store interface {
	Get(key string) ([]byte, error)
	Put(key string, value []byte) error
}

// A book remembers where and when members were found. All of it can be learnt
// again, so a store that fails is only logged.
type book struct {
	store Store
	log   *slog.Logger

	mu      sync.Mutex
	pages   map[peer.ID]*page
	version uint64 // counts changes to any page's Own
}

type page struct {
	Own     []ma.Multiaddr // from the device itself
	Heard   []ma.Multiaddr // from others, newest first; it never displaces Own
	Seen    time.Time
	version uint64
}

func (b *book) load(key string, v any) {
	raw, err := b.store.Get(key)
	if raw != nil {
		err = json.Unmarshal(raw, v)
	}
	b.report(err)
}

func (b *book) save(key string, v any) {
	raw, err := json.Marshal(v)
	b.report(cmp.Or(err, b.store.Put(key, raw)))
}

func (b *book) report(err error) {
	if err != nil {
		b.log.Warn("remembering addresses", "error", err)
	}
}

// open returns id's page. The caller holds the lock.
func (b *book) open(id peer.ID) *page {
	if b.pages[id] == nil {
		b.version++
		b.pages[id] = &page{version: b.version}
		b.load(pagePrefix+id.String(), b.pages[id])
	}
	return b.pages[id]
}

func (b *book) page(id peer.ID) page {
	b.mu.Lock()
	defer b.mu.Unlock()
	return *b.open(id)
}

// saw records that id is or just was connected, and the addresses it gave, if any.
func (b *book) saw(id peer.ID, addrs []ma.Multiaddr) {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.open(id)
	if len(addrs) > 0 && !slices.EqualFunc(p.Own, addrs, ma.Multiaddr.Equal) {
		b.version++
		p.Own, p.version = addrs, b.version
	} else if time.Since(p.Seen).Abs() < time.Minute {
		return
	}
	p.Seen = time.Now().Round(0)
	b.save(pagePrefix+id.String(), p)
}

// hear adds second-hand addresses and reports whether any was new.
func (b *book) hear(id peer.ID, addrs []ma.Multiaddr) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := b.open(id)
	fresh := slices.DeleteFunc(addrs, func(a ma.Multiaddr) bool {
		return slices.ContainsFunc(p.Own, a.Equal) || slices.ContainsFunc(p.Heard, a.Equal)
	})
	if len(fresh) == 0 {
		return false
	}
	all := slices.Concat(fresh, p.Heard)
	p.Heard = all[:min(len(all), maxAddrs)]
	b.save(pagePrefix+id.String(), p)
	return true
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
	for _, id := range ids {
		if p := m.book.open(id); p.version > since && len(p.Own) > 0 {
			news = append(news, Sighting{ID: id, Addrs: EncodeAddrs(p.Own)})
		}
	}
	return news, m.book.version
}

// Mark is what [Mesh.Sightings] would return now. It changes with any address.
func (m *Mesh) Mark() uint64 {
	m.book.mu.Lock()
	defer m.book.mu.Unlock()
	return m.book.version
}

// Hear takes a member's word for where other members are, and tries it at once.
func (m *Mesh) Hear(news []Sighting) {
	for _, s := range news {
		m.hear(s.ID, DecodeAddrs(s.Addrs))
	}
}

func (m *Mesh) hear(id peer.ID, addrs []ma.Multiaddr) {
	m.mu.Lock()
	k := m.kept[id]
	m.mu.Unlock()
	if k != nil && k.heard.Allow() && m.book.hear(id, m.mode.usable(addrs)) {
		k.hurry()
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
