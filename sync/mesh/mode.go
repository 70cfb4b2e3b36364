package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/libp2p/go-libp2p/core/control"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// A Mode says how far a device's traffic may go.
type Mode string

const (
	// Direct uses LAN discovery, known addresses and the packs' relays.
	Direct Mode = "direct"
	// Public also uses the public libp2p network's DHT and relays.
	Public Mode = "public"
	// Loopback listens on and dials 127.0.0.0/8 only.
	Loopback Mode = "loopback"
)

// ParseMode reads the value of KITH_NETWORK. The empty string is [Direct].
func ParseMode(s string) (Mode, error) {
	switch m := Mode(cmp.Or(s, string(Direct))); m {
	case Direct, Public, Loopback:
		return m, nil
	}
	return "", fmt.Errorf("KITH_NETWORK is %q: set it to direct, public or loopback", s)
}

// ParseBootstrap reads the value of KITH_BOOTSTRAP: multiaddrs that end in
// /p2p/ID, with commas between them.
func ParseBootstrap(s string) ([]peer.AddrInfo, error) {
	var entries []peer.AddrInfo
	for text := range strings.FieldsSeq(strings.ReplaceAll(s, ",", " ")) {
		entry, err := peer.AddrInfoFromString(text)
		if err != nil {
			return nil, fmt.Errorf("KITH_BOOTSTRAP holds %q: give addresses such as /dns/HOST/tcp/PORT/p2p/ID", text)
		}
		entries = append(entries, *entry)
	}
	return entries, nil
}

func (m Mode) allows(a ma.Multiaddr) bool {
	return len(a) > 0 && (m != Loopback || a[0].Code() == ma.P_IP4 && manet.IsIPLoopback(a))
}

// usable keeps a bounded number of the addresses that m may dial: public ones
// first, then the LAN's, then this machine's.
func (m Mode) usable(addrs []ma.Multiaddr) []ma.Multiaddr {
	var out []ma.Multiaddr
	for _, a := range addrs[:min(len(addrs), 16*maxAddrs)] {
		if m.allows(a) && len(a.Bytes()) <= maxAddrBytes && !slices.ContainsFunc(out, a.Equal) {
			out = append(out, a)
		}
	}
	distance := func(a ma.Multiaddr) int {
		switch {
		case manet.IsIPLoopback(a):
			return 0
		case manet.IsPrivateAddr(a):
			return 1
		}
		return 2
	}
	slices.SortFunc(out, func(a, b ma.Multiaddr) int { return cmp.Or(distance(b)-distance(a), a.Compare(b)) })
	return out[:min(len(out), maxAddrs)]
}

// loopbackOnly holds libp2p's own dials and name look-ups to the Loopback mode.
type loopbackOnly struct{}

var errNoNames = errors.New("KITH_NETWORK=loopback looks up no names")

func (loopbackOnly) InterceptAddrDial(_ peer.ID, a ma.Multiaddr) bool { return Loopback.allows(a) }
func (loopbackOnly) InterceptPeerDial(peer.ID) bool                   { return true }
func (loopbackOnly) InterceptAccept(network.ConnMultiaddrs) bool      { return true }

func (loopbackOnly) InterceptSecured(network.Direction, peer.ID, network.ConnMultiaddrs) bool {
	return true
}

func (loopbackOnly) InterceptUpgraded(network.Conn) (bool, control.DisconnectReason) { return true, 0 }

func (loopbackOnly) ResolveDNSAddr(context.Context, peer.ID, ma.Multiaddr, int, int) ([]ma.Multiaddr, error) {
	return nil, errNoNames
}

func (loopbackOnly) ResolveDNSComponent(context.Context, ma.Multiaddr, int) ([]ma.Multiaddr, error) {
	return nil, errNoNames
}
