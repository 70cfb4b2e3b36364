package syncthing

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"kith/node"
	"kith/testnet"
)

var (
	sizes   = flag.String("items", "10000,100000", "the sizes of pack to catch up on")
	samples = flag.Int("samples", 200, "deliveries to time")
)

func TestMain(m *testing.M) {
	check(os.Setenv("KITH_MODEL", "off"))
	testnet.Main(m)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

var words = strings.Fields(`the deploy queue retries when billing exports fail because its worker holds a stale lock on
	nightly invoices so we moved search indexing behind that flag and staging now drains before each release window opens`)

// text is item i: about 120 bytes, and one word that no other has.
func text(i int) string {
	random, s := rand.New(rand.NewPCG(1, uint64(i))), tag(i)
	for range 18 {
		s += " " + words[random.IntN(len(words))]
	}
	return s
}

func tag(i int) string { return fmt.Sprintf("ticket%d", i) }

// await spins on a condition, as a poll with any backoff would be what is measured.
func await(b *testing.B, pause time.Duration, holds func() bool) {
	for deadline := time.Now().Add(30 * time.Minute); !holds(); time.Sleep(pause) {
		if time.Now().After(deadline) {
			b.Fatal("it never arrived")
		}
	}
}

// open runs a home's node in this process.
func open(home *testnet.Node) *node.Node {
	n := must(node.Open(node.Home(home.Home), node.Options{Network: "loopback"}))
	check(n.Start())
	return n
}

func use[In, Out any](n *node.Node, f func(context.Context, *node.Session, In) (Out, error), in In) Out {
	return must(f(context.Background(), must(n.Session(node.Caller{Present: "terminal"})), in))
}

func claim(n *node.Node, i int) node.PromoteRequest {
	return node.PromoteRequest{IDs: []string{use(n, node.Remember, node.RememberRequest{Text: text(i), Pack: "team"}).ID}}
}

// timeEach reports the median and p95 of deliver, in ms. The gap is longer than
// Syncthing's pause between index updates, so that it is at its fastest.
func timeEach(b *testing.B, prepare func(i int) (deliver func())) {
	var ms []float64
	for i := range *samples {
		deliver := prepare(i)
		time.Sleep(300 * time.Millisecond)
		began := time.Now()
		deliver()
		ms = append(ms, time.Since(began).Seconds()*1000)
	}
	slices.Sort(ms)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms[len(ms)/2], "p50-ms")
	b.ReportMetric(ms[len(ms)*95/100], "p95-ms")
}

// BenchmarkDelivery runs from the start of a promote until a peer that trusts
// the author recalls the item; for Syncthing, from asking it to scan one new
// file until the peer has that file.
func BenchmarkDelivery(b *testing.B) {
	b.Run("fsync", func(b *testing.B) {
		f := must(os.Create(filepath.Join(b.TempDir(), "log")))
		defer f.Close()
		timeEach(b, func(i int) func() {
			must(f.WriteString(text(i)))
			return func() { check(f.Sync()) }
		})
	})
	b.Run("kith", func(b *testing.B) {
		alice, bob := open(testnet.New(b, "Alice")), open(testnet.New(b, "Bob"))
		defer func() { check(alice.Close()); check(bob.Close()) }()
		use(alice, node.CreatePack, "team")
		use(bob, node.Join, node.JoinRequest{Link: use(alice, node.Invite, node.InviteRequest{Pack: "team"}).Link})
		use(bob, node.Trust, node.TrustRequest{Person: "Alice", Level: "trusted", Rate: *samples})
		timeEach(b, func(i int) func() {
			promote := claim(alice, i)
			return func() {
				use(alice, node.Promote, promote)
				await(b, 100*time.Microsecond, func() bool {
					found := use(bob, node.Recall, node.RecallRequest{Query: tag(i)}).Results
					return len(found) > 0 && found[0].ID == promote.IDs[0]
				})
			}
		})
	})
	b.Run("syncthing", func(b *testing.B) {
		alice, bob := pair(b)
		alice.start()
		bob.start()
		testnet.Until(b, "they connect", func() bool { return alice.connected() && alice.holds(0) && bob.holds(0) })
		timeEach(b, func(i int) func() {
			name := alice.write(i)
			return func() {
				check(alice.call(http.MethodPost, "db/scan?folder=team&sub="+name, nil))
				await(b, 100*time.Microsecond, func() bool { _, err := os.Stat(filepath.Join(bob.folder, name)); return err == nil })
			}
		})
	})
}

// BenchmarkCatchUp times a new member's first sync, with each side a process of its own.
func BenchmarkCatchUp(b *testing.B) {
	for size := range strings.SplitSeq(*sizes, ",") {
		n := must(strconv.Atoi(size))
		b.Run(size+"/kith", func(b *testing.B) {
			alice, bob := testnet.New(b, "Alice"), testnet.New(b, "Bob")
			promoteEach(alice, n)
			link := testnet.JSON[node.Invitation](alice, "invite", "--pack", "team").Link
			await(b, 100*time.Millisecond, func() bool { return alice.Status().Indexing == 0 })
			measure(b, alice.Status().PID, bob.Status().PID, func() {
				if joined := testnet.JSON[node.Joined](bob, "join", link); joined.Waiting != n {
					b.Fatalf("%d of %d items came", joined.Waiting, n)
				}
			})
		})
		b.Run(size+"/syncthing", func(b *testing.B) {
			alice, bob := pair(b)
			for i := range n {
				alice.write(i)
			}
			alice.start()
			await(b, 100*time.Millisecond, func() bool { return alice.holds(n) })
			bob.start()
			await(b, time.Millisecond, bob.connected)
			measure(b, alice.pid, bob.pid, func() { await(b, 100*time.Millisecond, func() bool { return bob.holds(n) }) })
		})
	}
}

// promoteEach fills a pack with n items, each with an entry of its own.
func promoteEach(home *testnet.Node, n int) {
	const writers = 8
	alice := open(home)
	use(alice, node.CreatePack, "team")
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := w; i < n; i += writers {
				use(alice, node.Promote, claim(alice, i))
			}
		})
	}
	wg.Wait()
	check(alice.Close())
}

func measure(b *testing.B, sender, joiner int, catchUp func()) {
	sent, received, began := cpu(sender), cpu(joiner), time.Now()
	catchUp()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(time.Since(began).Seconds(), "s")
	b.ReportMetric(cpu(sender)-sent, "sender-cpu-s")
	b.ReportMetric(cpu(joiner)-received, "joiner-cpu-s")
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", joiner))))
	b.ReportMetric(must(strconv.ParseFloat(string(peak[1]), 64))*1024/1e6, "joiner-peak-MB")
}

// cpu returns the seconds of user and system time that a process has used.
func cpu(pid int) float64 {
	fields := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))
	return float64(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) / 100
}
