// Package phone gives a program without cgo what Android keeps in its C library.
package phone

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/miekg/dns"
)

// dialNameServer asks the servers that a resolv.conf names, by turns. The file is
// read each time, as a phone changes networks. Go itself would ask 127.0.0.1.
func dialNameServer(conf, port string) func(ctx context.Context, network, _ string) (net.Conn, error) {
	var turn atomic.Uint32
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		config, err := dns.ClientConfigFromFile(conf)
		if err != nil || len(config.Servers) == 0 {
			return nil, fmt.Errorf("%s names no name server", conf)
		}
		server := config.Servers[turn.Add(1)%uint32(len(config.Servers))]
		return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(server, port))
	}
}
