package recall

import (
	"bufio"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var dataDir = flag.String("data", "", "a folder of NAME.turns.jsonl and NAME.questions.jsonl")

type line struct {
	Ref, Thread, Speaker, Text, Question string
	At                                   time.Time
	Evidence                             []string
}

func readLines(t testing.TB, path string) (lines []line) {
	t.Helper()
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for in := bufio.NewScanner(f); in.Scan(); {
		var l line
		if err := json.Unmarshal(in.Bytes(), &l); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, l)
	}
	return lines
}

func conversations(t testing.TB) (stems []string) {
	t.Helper()
	if *dataDir == "" {
		t.Skip("needs -data, a folder of conversations and questions")
	}
	paths, _ := filepath.Glob(filepath.Join(*dataDir, "*.turns.jsonl"))
	for _, path := range paths {
		stems = append(stems, strings.TrimSuffix(path, ".turns.jsonl"))
	}
	return stems
}
