package netns

import (
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/libp2p/go-libp2p"
	dht "github.com/libp2p/go-libp2p-kad-dht"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/sys/unix"
)

const roleVariable = "KITH_TEST_ROLE"

// roles are what the test program can be inside a namespace. Each prints a line
// once it is ready, and returns only on failure.
var roles = map[string]func(args []string) error{"delay": delayLine, "dht": dhtServer, "nat-pmp": portMapper}

// delayLine makes two interfaces, and passes frames between them late. Not every kernel has netem.
func delayLine(args []string) error {
	delay, err := time.ParseDuration(args[2])
	if err != nil {
		return err
	}
	var ends [2]*os.File
	for i := range ends {
		fd, err := unix.Open("/dev/net/tun", unix.O_RDWR, 0)
		if err != nil {
			return err
		}
		request, _ := unix.NewIfreq(args[i])
		request.SetUint16(unix.IFF_TAP | unix.IFF_NO_PI)
		if err := unix.IoctlIfreq(fd, unix.TUNSETIFF, request); err != nil {
			return err
		}
		ends[i] = os.NewFile(uintptr(fd), args[i])
	}
	type frame struct {
		data []byte
		due  time.Time
	}
	failed := make(chan error)
	for i := range ends {
		line := make(chan frame, 1<<14)
		go func() {
			for {
				data := make([]byte, 2048)
				n, err := ends[i].Read(data)
				if err != nil {
					failed <- err
				}
				line <- frame{data[:n], time.Now().Add(delay)}
			}
		}()
		go func() {
			for f := range line {
				time.Sleep(time.Until(f.due))
				_, _ = ends[1-i].Write(f.data) // lost while the far end is down
			}
		}()
	}
	fmt.Println("ready")
	return <-failed
}

// dhtServer is a node such as the public network has: it routes, relays a
// little, and tells others whether they can be reached.
func dhtServer(args []string) error {
	h, err := libp2p.New(
		libp2p.ListenAddrStrings("/ip4/"+args[0]+"/tcp/4001", "/ip4/"+args[0]+"/udp/4001/quic-v1"),
		libp2p.ForceReachabilityPublic(), libp2p.EnableRelayService(), libp2p.EnableNATService())
	if err != nil {
		return err
	}
	var others []peer.AddrInfo
	for _, addr := range args[1:] {
		other, err := peer.AddrInfoFromString(addr)
		if err != nil {
			return err
		}
		others = append(others, *other)
	}
	if _, err := dht.New(h, dht.Mode(dht.ModeServer), dht.BootstrapPeers(others...)); err != nil {
		return err
	}
	fmt.Printf("/ip4/%s/tcp/4001/p2p/%s\n", args[0], h.ID())
	select {}
}

// portMapper is a home router's NAT-PMP service (RFC 6886), with the public address args[0].
func portMapper(args []string) error {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(192, 168, 1, 1), Port: 5351})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	for request := make([]byte, 12); ; {
		_, from, err := conn.ReadFromUDP(request)
		if err != nil {
			return err
		}
		op := request[1]
		answer := []byte{0, 128 + op, 0, 0, 0, 0, 0, 1}
		if op == 0 {
			answer = append(answer, net.ParseIP(args[0]).To4()...)
		} else {
			inner := binary.BigEndian.Uint16(request[4:])
			outer := inner - 10000
			rule := fmt.Sprintf("add rule ip nat in iifname eth0 %s dport %d dnat to %s:%d", map[byte]string{1: "udp", 2: "tcp"}[op], outer, from.IP, inner)
			if err := exec.Command("nft", rule).Run(); err != nil {
				return err
			}
			answer = append(binary.BigEndian.AppendUint16(append(answer, request[4:6]...), outer), request[8:]...)
		}
		if _, err := conn.WriteToUDP(answer, from); err != nil {
			return err
		}
	}
}
