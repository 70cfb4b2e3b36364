package node

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"

	"kith/ledger"
	"kith/node/replica"
	"kith/node/store"
	"kith/ontology"
	"kith/sync/catchup"
	"kith/sync/mesh"
	"kith/trust"
)

// A network is the node's presence among its peers. Nothing listens until
// there is someone to listen for.
type network struct {
	node   *Node
	config mesh.Config // without a key

	mu     sync.Mutex
	online *online // nil while nothing listens
	fault  error   // why nothing does, though something should
	closed bool
}

// online is the network under one device key.
type online struct {
	device  ontology.DeviceID
	mesh    *mesh.Mesh
	syncer  *catchup.Syncer
	invites mesh.Handlers
	unwatch func()
}

func newNetwork(n *Node, mode string) (*network, error) {
	config, err := networkConfig(mode)
	config.Store, config.Log = n.store, slog.Default()
	return &network{node: n, config: config}, err
}

func networkConfig(mode string) (config mesh.Config, err error) {
	if config.Mode, err = mesh.ParseMode(cmp.Or(mode, os.Getenv("KITH_NETWORK"))); err != nil {
		return config, err
	}
	config.Bootstrap, err = mesh.ParseBootstrap(os.Getenv("KITH_BOOTSTRAP"))
	return config, err
}

// follow keeps the network in step with the ledger: up once there are peers,
// and under the device's present key. A node that cannot listen still remembers
// and recalls, and its status says why.
func (w *network) follow() {
	_ = w.step(w.node.life) // before the first call is answered; the worker logs a failure
	w.node.onUpdate("syncing", news, w.step)
	governNetwork(w.node)
}

func (w *network) step(context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.node.power.wantsNetwork() {
		w.fault = nil
		return w.down()
	}
	if w.online == nil && !hasPeers(w.node.replica.View()) {
		if invited, err := invitesAwaited(w.node); !invited {
			return err
		}
	}
	_, err := w.ensure()
	return err
}

func hasPeers(v *replica.View) bool {
	return slices.ContainsFunc(v.Packs(), func(p *replica.Pack) bool {
		return len(p.Roster().Relays()) > 0 || p.Logs.Len() == 0 ||
			slices.ContainsFunc(p.Roster().Devices(), func(c trust.Cert) bool { return c.Device() != v.Identity.Device() })
	})
}

// state returns the network, or nil if nothing listens, and then perhaps why.
func (w *network) state() (*online, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.online, w.fault
}

// up returns the network for an act that needs it, whatever the power profile.
func (w *network) up() (*online, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.node.power.ask()
	return w.ensure()
}

// ensure starts the network if need be, or again if the device has a new key.
func (w *network) ensure() (*online, error) {
	id := w.node.replica.View().Identity
	switch {
	case w.closed:
		return nil, store.ErrClosed
	case w.online != nil && w.online.device == id.Device():
		return w.online, nil
	}
	if err := w.down(); err != nil {
		return nil, err
	}
	if w.online, w.fault = w.start(id); w.fault != nil {
		w.fault = fmt.Errorf("cannot listen for peers: %w", w.fault)
	}
	return w.online, w.fault
}

func (w *network) start(id *trust.Identity) (*online, error) {
	config := w.config
	config.Key = id.Signing
	m, err := mesh.Start(config)
	if err != nil {
		return nil, err
	}
	o := &online{device: id.Device(), mesh: m}
	m.Host().SetStreamHandler(inviteProtocol, o.invites.Track(mesh.Answer(maxInviteMessage, w.node.answerInvite)))
	m.Host().SetStreamHandler(linkProtocol, o.invites.Track(mesh.Answer(maxInviteMessage, w.node.answerLink)))
	if o.syncer, err = catchup.Start(m, id, exchange{w.node.replica}, slog.Default()); err != nil {
		o.invites.Close()
		_ = m.Close()
		return nil, err
	}
	o.unwatch = w.node.replica.Watch(func(u *replica.Update) { o.syncer.Changed(u.Written, u.Grown, u.Rosters) })
	o.syncer.Changed(nil, w.node.replica.Packs(), true) // whatever came before the watch
	return o, nil
}

func (w *network) down() error {
	o := w.online
	if o == nil {
		return nil
	}
	w.online = nil
	o.invites.Close()
	o.syncer.Close()
	o.unwatch()
	return o.mesh.Close()
}

func (w *network) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	return w.down()
}

// exchange is the replica as catch-up sees it.
type exchange struct{ *replica.Replica }

func (e exchange) Ingest(pack ontology.PackID, from ontology.PersonID, opened ledger.Opened) (catchup.Receipt, error) {
	r, err := e.Replica.Ingest(pack, from, opened)
	return catchup.Receipt{New: r.New, Replayed: r.Replayed, Bodies: r.Bodies, Behind: r.Behind, Refused: r.Refused}, err
}
