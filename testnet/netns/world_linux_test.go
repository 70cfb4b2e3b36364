package netns

import (
	"bufio"
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"kith/node"
	"kith/testnet"
)

var enabled = flag.Bool("netns", false, "run the tests that make network namespaces")

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		fmt.Fprintln(os.Stderr, role, roles[role](os.Args[1:]))
		os.Exit(1)
	}
	testnet.Main(m)
}

// public returns an address on the test's internet. The range is reserved, so
// it is nobody's, and libp2p takes it for public, so it punches holes.
func public(n int) string { return fmt.Sprintf("192.0.0.%d", 200+n) }

// A world is a set of hosts around one router, which stands for the internet.
type world struct {
	t        *testing.T
	prefix   string
	internet *host
}

// A host is one namespace.
type host struct {
	*world
	name string
}

func newWorld(t *testing.T) *world {
	if !*enabled {
		t.Skip("SKIPPED: namespaces need -netns, and root")
	}
	t.Parallel()
	w := &world{t: t, prefix: "kith-" + rand.Text()[:6] + "-"}
	w.internet = w.host("internet")
	w.internet.run("ip addr add %s/32 dev lo", public(0))
	w.internet.run("sysctl -qw net.ipv4.ip_forward=1")
	return w
}

func (w *world) host(name string) *host {
	h := &host{w, name}
	if out, err := exec.Command("ip", "netns", "add", h.ns()).CombinedOutput(); err != nil {
		w.t.Fatalf("%v: %s", err, out)
	}
	w.t.Cleanup(func() { _ = exec.Command("ip", "netns", "delete", h.ns()).Run() })
	h.run("ip link set lo up")
	return h
}

func (h *host) ns() string { return h.prefix + h.name }

// inside moves a command that has not started into the host.
func (h *host) inside(cmd *exec.Cmd) *exec.Cmd {
	moved := exec.Command("ip", append([]string{"netns", "exec", h.ns(), cmd.Path}, cmd.Args[1:]...)...)
	moved.Env, moved.Dir = cmd.Env, cmd.Dir
	return moved
}

func (h *host) run(format string, args ...any) {
	h.t.Helper()
	words := strings.Fields(fmt.Sprintf(format, args...))
	if out, err := h.inside(exec.Command(words[0], words[1:]...)).CombinedOutput(); err != nil {
		h.t.Fatalf("%s: %v: %v: %s", h.name, words, err, out)
	}
}

// start runs a command in the host until the test ends, and returns its first line.
func (h *host) start(cmd *exec.Cmd) (*os.Process, string) {
	h.t.Helper()
	cmd = h.inside(cmd)
	out, err := cmd.StdoutPipe()
	if cmd.Stderr = h.t.Output(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		h.t.Fatalf("%v did not start: %v", cmd.Args, err)
	}
	return cmd.Process, strings.TrimSpace(line)
}

// play runs one of the test's own [roles] in the host.
func (h *host) play(role string, args ...string) string {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	_, line := h.start(cmd)
	return line
}

// wire joins h's eth0 to an interface of other's that has h's name.
func (h *host) wire(other *host) *host {
	other.run("ip link add name %s type veth peer name eth0 netns %s", h.name, h.ns())
	return h.plugged(other)
}

// slowWire is a wire that delays each packet.
func (h *host) slowWire(other *host, delay string) *host {
	other.play("delay", h.name, "eth0", delay)
	other.run("ip link set eth0 netns %s", h.ns())
	return h.plugged(other)
}

func (h *host) plugged(other *host) *host {
	other.run("ip link set %s up", h.name)
	h.run("ip link set eth0 up")
	return h
}

// at gives a host that is wired to the internet a public address, in place of any other.
func (h *host) at(n int) *host {
	h.run("ip -4 addr flush dev eth0")
	h.run("ip addr add %s peer %s dev eth0", public(n), public(0))
	h.run("ip route replace default via %s", public(0))
	h.internet.run("ip route add %s dev %s", public(n), h.name)
	return h
}

func (w *world) server(name string, n int) *host { return w.host(name).wire(w.internet).at(n) }

// The kinds of NAT. One that keeps ports can be punched through; one that draws them at random cannot.
const (
	keepsPorts  = "masquerade"
	randomPorts = "masquerade fully-random"
)

// behindNAT returns a host on a private network, and its router. Every such
// network uses the same addresses, as homes do.
func (w *world) behindNAT(name string, n int, kind string) (inside, router *host) {
	router = w.server(name+"-nat", n)
	inside = w.host(name).wire(router)
	router.run("ip addr add 192.168.1.1/24 dev %s", name)
	router.run("sysctl -qw net.ipv4.ip_forward=1")
	router.run(`nft table ip nat {
		chain in { type nat hook prerouting priority -100 ; } ;
		chain out { type nat hook postrouting priority 100 ; oifname eth0 %s ; } ;
		chain self { type filter hook input priority 0 ; iifname eth0 drop ; } ; }`, kind)
	inside.run("ip addr add 192.168.1.2/24 dev eth0")
	inside.run("ip route add default via 192.168.1.1")
	return inside, router
}

// partition silently drops all that crosses the internet, until heal.
func (w *world) partition() (heal func()) {
	w.internet.run("nft table ip cut { chain across { type filter hook forward priority 0 ; policy drop ; } ; }")
	return func() { w.internet.run("nft delete table ip cut") }
}

// A person's daemon runs in their host. Their commands reach it by its socket,
// and would start another on loopback only.
type person struct {
	*testnet.Node
	*host
	env    []string
	daemon *os.Process
}

func (h *host) person(name string, env ...string) *person {
	p := &person{Node: testnet.New(h.t, name), host: h, env: append([]string{"KITH_NETWORK=direct"}, env...)}
	p.up()
	return p
}

func (p *person) up() {
	cmd := p.Command("up")
	cmd.Env = append(cmd.Env, p.env...)
	p.daemon, _ = p.start(cmd)
}

func (h *host) relay() (link string) {
	cmd := testnet.Empty(h.t).Command("relay", "--json")
	cmd.Env = append(cmd.Env, "KITH_NETWORK=direct")
	_, line := h.start(cmd)
	var up struct{ Link string }
	if err := json.Unmarshal([]byte(line), &up); err != nil {
		h.t.Fatal(err)
	}
	return up.Link
}

// other returns how the only other device of the person's only shared pack stands.
func (p *person) other() node.Peer { return p.Status().Network.Packs[0].Peers[0] }
