package api

import "testing"

func TestALargeHeapGrowsByLessThanItsSize(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 100, 64: 100, 128: 50, 256: 25, 4096: 25} {
		if got := gcPercent(megabytes << 20); got != want {
			t.Errorf("%d MB may grow by %d%%, want %d%%", megabytes, got, want)
		}
	}
}
