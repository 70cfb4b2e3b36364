package netns

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"kith/node"
	"kith/testnet"
)

func share(alice, bob *person, relays ...string) {
	alice.Must("pack", "create", "team")
	if len(relays) > 0 {
		alice.Must(append([]string{"pack", "relay", "team"}, relays...)...)
	}
	alice.Invite("team", bob.Node)
}

// bothWays shares an item from each side, waits for both to arrive, and logs how long that took.
func bothWays(when string, alice, bob *person) {
	alice.t.Helper()
	began := time.Now()
	ids := map[*person]string{bob: alice.Share("team", "From Alice, "+when), alice: bob.Share("team", "From Bob, "+when)}
	for p, id := range ids {
		testnet.Until(p.t, p.Name+" gets the item "+when, func() bool {
			return slices.ContainsFunc(p.Inbox(), func(it node.Item) bool { return it.ID == id })
		})
	}
	alice.t.Logf("in sync %v %s", time.Since(began).Round(time.Millisecond), when)
}

func TestHostsBehindSeparateNATsJoinAndSyncThroughARelay(t *testing.T) {
	w := newWorld(t)
	link := w.server("relay", 1).relay()
	home, _ := w.behindNAT("alice", 2, randomPorts)
	office, _ := w.behindNAT("bob", 3, randomPorts)
	alice, bob := home.person("Alice"), office.person("Bob")
	share(alice, bob, link)
	bothWays("after joining", alice, bob)
	if seen := alice.other(); !seen.Relayed || !strings.HasPrefix(seen.Addr, public(1)) {
		t.Errorf("Alice sees %+v", seen)
	}
	bob.Must("down")
	bob.up()
	testnet.Until(t, "they meet again", func() bool { return bob.other().Relayed })
	bothWays("after a restart", alice, bob)
}

func TestARelayHelpsToPunchADirectConnection(t *testing.T) {
	w := newWorld(t)
	server := w.server("relay", 1)
	home, _ := w.behindNAT("alice", 2, keepsPorts)
	office, _ := w.behindNAT("bob", 3, keepsPorts)
	alice, bob := home.person("Alice"), office.person("Bob")
	share(alice, bob, server.relay())
	testnet.Until(t, "a hole is punched", func() bool { return strings.HasPrefix(alice.other().Addr, public(3)) })
	server.run("ip link set eth0 down")
	bothWays("with the relay gone", alice, bob)
}

func TestWithoutARelayAJoinAcrossNATsSaysWhatToDo(t *testing.T) {
	w := newWorld(t)
	home, _ := w.behindNAT("alice", 2, keepsPorts)
	alice, bob := home.person("Alice"), w.server("bob", 3).person("Bob")
	alice.Must("pack", "create", "team")
	r := bob.Run("join", testnet.JSON[node.Invitation](alice.Node, "invite", "--pack", "team").Link)
	if r.Status != 1 || !strings.Contains(r.Stderr, "tried 192.168.1.2:") || !strings.Contains(r.Stderr, "kith relay") {
		t.Errorf("got %+v", r)
	}
	t.Log(r.Stderr)
}

func TestAMappedPortLetsAJoinerInWithNoRelay(t *testing.T) {
	w := newWorld(t)
	home, router := w.behindNAT("alice", 2, randomPorts)
	router.play("upnp", "alice", public(2))
	office, _ := w.behindNAT("bob", 3, randomPorts)
	alice, bob := home.person("Alice"), office.person("Bob")
	alice.Must("pack", "create", "team")
	alice.Must("invite", "--pack", "team") // the router is asked once the node listens
	testnet.Until(t, "the port is mapped", func() bool { return strings.HasPrefix(alice.Status().Network.Listening, public(2)) })
	alice.Invite("team", bob.Node)
	bothWays("after joining", alice, bob)
}

func TestHostsOnOneLANFindEachOtherAfterBothChangedAddress(t *testing.T) {
	w := newWorld(t)
	lan := w.host("switch")
	lan.run("ip link add name lan up type bridge")
	var people []*person
	move := func(subnet int) {
		for i, p := range people {
			p.run("ip -4 addr flush dev eth0")
			p.run("ip addr add 10.%d.0.%d/24 dev eth0", subnet, i+1)
		}
	}
	for _, name := range []string{"Alice", "Bob"} {
		h := w.host(name).wire(lan)
		h.run("sysctl -qw net.ipv6.conf.eth0.disable_ipv6=1")
		lan.run("ip link set %s master lan", name)
		people = append(people, h.person(name))
	}
	alice, bob := people[0], people[1]
	move(1)
	share(alice, bob)

	move(2)
	bothWays("after both moved while running", alice, bob)

	alice.Must("down")
	bob.Must("down")
	move(3)
	alice.up()
	bob.up()
	bothWays("after both moved while off", alice, bob)
}

func TestASlowLinkThatIsCutHealsByItself(t *testing.T) {
	w := newWorld(t)
	alice := w.server("alice", 1).person("Alice")
	bob := w.host("bob").slowWire(w.internet, "100ms").at(2).person("Bob")
	var history strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&history, "{\"text\": \"Runbook step %d: drain the queue before a deploy\"}\n", i)
	}
	share(alice, bob)
	alice.Must("import", alice.Write("history.jsonl", history.String()), "--pack", "team", "--tier", "claim")
	alice.Must("promote", "--all", "--pack", "team")
	testnet.Agree("team", alice.Node, bob.Node)

	heal := w.partition()
	alice.Share("team", "Alice, during the partition")
	bob.Share("team", "Bob, during the partition")
	testnet.Until(t, "both notice", func() bool { return !alice.other().Connected && !bob.other().Connected })
	heal()
	bothWays("after the partition", alice, bob)
	testnet.Agree("team", alice.Node, bob.Node)
}

func TestALaptopThatSleptAndMovedCatchesUp(t *testing.T) {
	w := newWorld(t)
	alice := w.server("alice", 1).person("Alice")
	bob := w.server("bob", 2).person("Bob")
	share(alice, bob)
	bothWays("before the sleep", alice, bob)

	heal := w.partition()
	if err := bob.daemon.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	alice.Share("team", "While Bob's lid is shut")
	testnet.Until(t, "Alice gives up the connection", func() bool { return !alice.other().Connected })
	bob.at(3)
	heal()
	if err := bob.daemon.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	bothWays("after waking", alice, bob)
}

// privateDHT starts a few DHT servers, and returns the environment that uses them.
func privateDHT(w *world) []string {
	var servers []string
	for i := range 4 {
		servers = append(servers, w.server(fmt.Sprint("dht", i), 10+i).play("dht", append([]string{public(10 + i)}, servers...)...))
	}
	return []string{"KITH_NETWORK=public", "KITH_BOOTSTRAP=" + strings.Join(servers, ",")}
}

func TestInPublicModeTheDHTFindsMembersWhoBothMoved(t *testing.T) {
	w := newWorld(t)
	env := privateDHT(w)
	alice, bob := w.server("alice", 1).person("Alice", env...), w.server("bob", 2).person("Bob", env...)
	share(alice, bob)
	for i, p := range []*person{alice, bob} {
		p.Must("down")
		p.at(3 + i)
	}
	alice.up()
	bob.up()
	bothWays("after both moved", alice, bob)
}

func TestInPublicModeBorrowedRelaysPunchThroughTwoNATs(t *testing.T) {
	w := newWorld(t)
	env := privateDHT(w)
	home, _ := w.behindNAT("alice", 2, keepsPorts)
	office, _ := w.behindNAT("bob", 3, keepsPorts)
	alice, bob := home.person("Alice", env...), office.person("Bob", env...)
	share(alice, bob)
	bothWays("after joining", alice, bob)
}
