package phone

import (
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/miekg/dns"
)

func TestNamesAreAskedOfTheServerInTheFile(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	go dns.ActivateAndServe(nil, conn, dns.HandlerFunc(func(w dns.ResponseWriter, q *dns.Msg) { //nolint:errcheck // it ends when conn closes
		answer := new(dns.Msg).SetReply(q)
		record, _ := dns.NewRR("relay.test. A 127.0.0.7")
		answer.Answer = []dns.RR{record}
		_ = w.WriteMsg(answer)
	}))
	conf := filepath.Join(t.TempDir(), "resolv.conf")
	_, port, _ := net.SplitHostPort(conn.LocalAddr().String())
	resolver := net.Resolver{PreferGo: true, Dial: dialNameServer(conf, port)}
	if got, err := resolver.LookupIP(t.Context(), "ip4", "relay.test."); err == nil {
		t.Error("with no file:", got)
	}
	if err := os.WriteFile(conf, []byte("nameserver 127.0.0.1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := resolver.LookupIP(t.Context(), "ip4", "relay.test."); err != nil || got[0].String() != "127.0.0.7" {
		t.Error(got, err)
	}
}
