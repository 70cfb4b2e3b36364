package netns

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/libp2p/go-libp2p"
	dht "github.com/libp2p/go-libp2p-kad-dht"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/sys/unix"
)

const roleVariable = "KITH_TEST_ROLE"

// roles are what the test program can be inside a namespace. Each prints a line
// once it is ready, and returns only on failure.
var roles = map[string]func(args []string) error{"delay": delayLine, "dht": dhtServer, "upnp": portMapper}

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

const gatewayDescription = `<root xmlns="urn:schemas-upnp-org:device-1-0"><device><serviceList><service>
<serviceType>urn:schemas-upnp-org:service:WANIPConnection:1</serviceType><controlURL>/control</controlURL>
</service></serviceList></device></root>`

// portMapper is a home router's UPnP service, on the interface args[0] and with the public address args[1].
func portMapper(args []string) error {
	lan, err := net.InterfaceByName(args[0])
	if err != nil {
		return err
	}
	searches, err := net.ListenMulticastUDP("udp4", lan, &net.UDPAddr{IP: net.IPv4(239, 255, 255, 250), Port: 1900})
	if err != nil {
		return err
	}
	go func() {
		for packet := make([]byte, 2048); ; {
			n, from, _ := searches.ReadFromUDP(packet)
			if search, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(packet[:n]))); err == nil {
				found := "HTTP/1.1 200 OK\r\nST: " + search.Header.Get("ST") + "\r\nUSN: uuid:1\r\nLOCATION: http://192.168.1.1:5000/\r\n\r\n"
				_, _ = searches.WriteToUDP([]byte(found), from)
			}
		}
	}()
	http.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, gatewayDescription) })
	http.HandleFunc("POST /control", func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			Add *struct {
				NewProtocol, NewExternalPort, NewInternalClient, NewInternalPort string
			} `xml:"Body>AddPortMapping"`
		}
		err := xml.NewDecoder(r.Body).Decode(&call)
		if m := call.Add; m != nil {
			err = exec.Command("nft", "add rule ip nat in iifname eth0", strings.ToLower(m.NewProtocol), "dport", m.NewExternalPort,
				"dnat to", m.NewInternalClient+":"+m.NewInternalPort).Run()
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		// One answer holds the fields of every call that is made.
		fmt.Fprintf(w, `<Envelope xmlns="http://schemas.xmlsoap.org/soap/envelope/"><Body><Answer><NewRSIPAvailable>0</NewRSIPAvailable>
			<NewNATEnabled>1</NewNATEnabled><NewExternalIPAddress>%s</NewExternalIPAddress></Answer></Body></Envelope>`, args[1])
	})
	fmt.Println("ready")
	return http.ListenAndServe("192.168.1.1:5000", nil)
}
