package audit

import (
	"os"
	"reflect"
	"strconv"
	"testing"
	"time"
)

func record(n int) Record {
	return Record{time.UnixMilli(int64(n)).UTC(), "my agent", "recall", "r" + strconv.Itoa(n) + "x", []string{"aa", "bb"}}
}

func open(t testing.TB, dir string) *Log {
	l, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func add(t testing.TB, l *Log, n int) {
	if err := l.Add(record(n)); err != nil {
		t.Fatal(err)
	}
}

func search(t *testing.T, l *Log, hint string) (found []Record) {
	if err := l.Search(hint, func(r Record) bool { found = append(found, r); return true }); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestATornRecordCostsOnlyItself(t *testing.T) {
	l := open(t, t.TempDir())
	add(t, l, 1)
	add(t, l, 2)
	if err := l.file.Truncate(l.size - 4); err != nil {
		t.Fatal(err)
	}
	l = open(t, l.dir)
	add(t, l, 3)
	if got, want := search(t, l, ""), []Record{record(3), record(1)}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheOldestRecordsGoFirstAcrossRestarts(t *testing.T) {
	dir := t.TempDir()
	var l *Log
	for n := range 4 * Segments {
		if n%7 == 0 {
			l = open(t, dir)
			l.segmentSize = 60
		}
		add(t, l, n)
	}
	if files, _ := os.ReadDir(dir); len(files) != Segments {
		t.Errorf("%d files, want %d", len(files), Segments)
	}
	if last := record(4*Segments - 1); len(search(t, l, "r0x")) != 0 || !reflect.DeepEqual(search(t, l, last.RecallID), []Record{last}) {
		t.Error("want the first record gone, and the last one there")
	}
}

func BenchmarkAdd(b *testing.B) {
	l := open(b, b.TempDir())
	for b.Loop() {
		add(b, l, 1)
	}
}
