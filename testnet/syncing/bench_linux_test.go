package syncing

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"kith/ontology"
	"kith/sync/mesh"
)

// sent returns the bytes that this process's open TCP connections have sent, TLS and framing included.
func sent() (total float64) {
	for _, e := range must(os.ReadDir("/proc/self/fd")) {
		fd, _ := strconv.Atoi(e.Name())
		if info, err := unix.GetsockoptTCPInfo(fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			total += float64(info.Bytes_sent)
		}
	}
	return total
}

// settle waits until two seconds pass with next to nothing sent.
func settle(nodes int) {
	for before := -1e9; sent()-before > float64(nodes*nodes*100); time.Sleep(2 * time.Second) {
		before = sent()
	}
}

func meshed(b *testing.B, n int) (ontology.PackID, []*device) {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("Member ", i)
	}
	pack, d := team(b, names...)
	for _, each := range d {
		each.share(pack, "Everyone has a log")
		eventually(b, "all are connected", func() bool { return len(each.mesh.Host().Network().Peers()) == n-1 })
	}
	agree(b, pack, d...)
	settle(n)
	return pack, d
}

// BenchmarkFanOut times one write until the last member holds it, and counts
// all bytes until the pack is quiet again. Every node shares this process.
func BenchmarkFanOut(b *testing.B) {
	for _, n := range []int{2, 10, 50} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			pack, d := meshed(b, n)
			var ms, bytes []float64
			for i, text := range texts(9) {
				before, began := sent(), time.Now()
				id := d[i%n].share(pack, text)
				for _, each := range d {
					for !each.holds(id) {
						time.Sleep(100 * time.Microsecond)
					}
				}
				ms = append(ms, time.Since(began).Seconds()*1000)
				settle(n)
				bytes = append(bytes, sent()-before)
			}
			slices.Sort(ms)
			slices.Sort(bytes)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ms[len(ms)/2], "p50-ms")
			b.ReportMetric(bytes[len(bytes)/2]/1000/float64(n), "KB/node")
		})
	}
}

// BenchmarkIdle counts what each node of an agreed pack sends and receives in a
// minute, beyond the same connections with no syncer on them. It takes a while.
func BenchmarkIdle(b *testing.B) {
	const window = 2 * time.Minute // one turn of the slow timer
	for _, n := range []int{2, 10, 50} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			// perConnection counts both directions.
			perConnection := func(meshes ...*mesh.Mesh) (bytes, connections float64) {
				for _, m := range meshes {
					connections += float64(len(m.Host().Network().Conns())) / 2
				}
				before := sent()
				time.Sleep(window)
				return (sent() - before) / window.Minutes() / connections, connections
			}
			_, d := meshed(b, n)
			var meshes []*mesh.Mesh
			for _, each := range d {
				meshes = append(meshes, each.mesh)
			}
			syncing, connections := perConnection(meshes...)

			for _, each := range d {
				each.down()
			}
			meshes = nil
			for _, each := range d[:2] {
				m := must(mesh.Start(mesh.Config{Key: each.id.Signing, Mode: mesh.Loopback, Store: each.store, Log: quiet}))
				defer m.Close()
				meshes = append(meshes, m)
			}
			ok(b, meshes[0].Connect(b.Context(), d[1].peer(), meshes[1].Addrs(), nil))
			settle(2)
			upkeep, _ := perConnection(meshes...)

			b.ReportMetric(0, "ns/op")
			b.ReportMetric(2*(syncing-upkeep)*connections/float64(n), "B/node/min")
			b.ReportMetric(upkeep, "upkeep-B/conn/min")
		})
	}
}
