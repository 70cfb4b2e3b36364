package api

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"kith/node"
)

func TestTheLogStaysBoundedAndKeepsItsNewestLines(t *testing.T) {
	home := node.Home(t.TempDir())
	if err := home.Prepare(); err != nil {
		t.Fatal(err)
	}
	file, err := openLog(home)
	if err != nil {
		t.Fatal(err)
	}
	stderr := os.Stderr
	os.Stderr = file
	defer func() { os.Stderr = stderr; file.Close() }()
	const lines, width = 350, 10_000
	for i := range lines {
		fmt.Fprintf(boundedLog{home}, "%*d\n", width-1, i)
	}
	older, _ := os.ReadFile(LogFile(home) + ".1")
	newer, _ := os.ReadFile(LogFile(home))
	kept := strings.Fields(string(older) + string(newer))
	if len(older) > maxLog || len(newer) > maxLog+width || len(kept) < maxLog/width || kept[0] != fmt.Sprint(lines-len(kept)) {
		t.Errorf("%d and %d bytes hold the lines %v", len(older), len(newer), kept)
	}
}
