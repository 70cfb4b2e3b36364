package relay

import (
	"fmt"
	"net/netip"
	"slices"

	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"golang.org/x/net/idna"
)

// announce chooses the addresses for the link: host's if it is given, or else
// the farthest-reaching kind that the machine has.
func announce(host string, port int, own []ma.Multiaddr) ([]ma.Multiaddr, error) {
	if host == "" {
		for _, kind := range []func(ma.Multiaddr) bool{manet.IsPublicAddr, notLoopback} {
			if slices.ContainsFunc(own, kind) {
				return slices.DeleteFunc(own, func(a ma.Multiaddr) bool { return !kind(a) }), nil
			}
		}
		return own, nil
	}
	family := "dns"
	if ip, err := netip.ParseAddr(host); err == nil && ip.Is4() {
		family = "ip4"
	} else if err == nil {
		family = "ip6"
	}
	first, err := ma.NewComponent(family, host)
	if err != nil || family == "dns" && !hostName(host) {
		return nil, fmt.Errorf("--host %q is not a name or an IP address: give it with no port or scheme", host)
	}
	return []ma.Multiaddr{
		first.Encapsulate(ma.StringCast(fmt.Sprintf("/tcp/%d", port))),
		first.Encapsulate(ma.StringCast(fmt.Sprintf("/udp/%d/quic-v1", port))),
	}, nil
}

func notLoopback(a ma.Multiaddr) bool { return !manet.IsIPLoopback(a) }

func hostName(s string) bool {
	_, err := idna.Lookup.ToASCII(s)
	return err == nil
}
