//go:build linux

package testnet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Run these with -benchtime=1x. Their prose is lines drawn at random from the
// comments of Go's standard library: real words, which kith was not tuned to.
func prose(b *testing.B) func(bytes int) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "*", "*.go"))
	var lines []string
	for _, file := range files {
		source, _ := os.ReadFile(file)
		for line := range strings.Lines(string(source)) {
			if text, ok := strings.CutPrefix(strings.TrimSpace(line), "// "); ok && len(text) > 50 {
				lines = append(lines, text)
			}
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	random := rand.New(rand.NewPCG(1, 2))
	return func(bytes int) string {
		var text strings.Builder
		for text.Len() < bytes {
			text.WriteString(lines[random.IntN(len(lines))] + " ")
		}
		return text.String()
	}
}

// timed returns a command's time, and its peak memory in MB.
func (n *Node) timed(stdin string, args ...string) (time.Duration, float64, string) {
	cmd := n.Command(args...)
	cmd.Stdin = strings.NewReader(stdin)
	start := time.Now()
	out, err := cmd.CombinedOutput()
	if err != nil {
		n.T.Fatalf("%v: %s", err, out)
	}
	return time.Since(start), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6, string(out)
}

func (n *Node) daemonPeakMB() (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.Status().PID))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &mb)
	return mb * 1024 / 1e6
}

func BenchmarkImportMarkdown(b *testing.B) {
	n, text, size := New(b, "Ann"), prose(b), 0
	for i := range 10_000 {
		var note strings.Builder
		for range 1 + i%7 {
			fmt.Fprintf(&note, "## %s\n\n%s\n\n- %s\n- %s\n\n%s\n\n", text(1), text(400), text(1), text(1), text(200))
		}
		n.Write(fmt.Sprintf("vault/%d/note %d.md", i/100, i), note.String())
		size += note.Len()
	}
	n.Status()
	first, _, _ := n.timed("", "import", "vault")
	again, _, _ := n.timed("", "import", "vault")
	b.ReportMetric(float64(size)/1e6, "MB")
	b.ReportMetric(float64(size)/1e6/first.Seconds(), "MB/s")
	b.ReportMetric(again.Seconds(), "s/unchanged-folder")
}

// In a ChatGPT export each message carries about as many bytes of bookkeeping and tool output as of words.
func BenchmarkImportChatExport(b *testing.B) {
	n, text := New(b, "Ann"), prose(b)
	file, err := os.Create(filepath.Join(n.Dir, "conversations.json"))
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	for c, size, comma := 0, 0, "["; size < 500e6; c, comma = c+1, "," {
		mapping, parent := Args{}, ""
		for m := range 30 {
			id := fmt.Sprintf("%018d-%017d", c, m)
			mapping[id] = Args{"id": id, "parent": parent, "message": Args{
				"id": id, "author": Args{"role": []string{"user", "tool", "assistant"}[m%3]}, "create_time": 1.7e9 + float64(c*100+m),
				"content": Args{"content_type": "text", "parts": []string{text([]int{150, 1000, 1500}[m%3])}}, "recipient": "all",
			}}
			parent = id
		}
		record, _ := json.Marshal(Args{"title": text(1), "conversation_id": fmt.Sprint(c), "current_node": parent, "mapping": mapping})
		written, _ := out.WriteString(comma + string(record))
		size += written
	}
	if _, _ = out.WriteString("]"); out.Flush() != nil || file.Close() != nil {
		b.Fatal("cannot write the export")
	}
	took, reader, said := n.timed("", "import", "conversations.json")
	b.Log(said)
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric(reader, "MB/import-peak")
	b.ReportMetric(n.daemonPeakMB(), "MB/daemon-peak")
}

func BenchmarkHook(b *testing.B) {
	n, text := New(b, "Ann"), prose(b)
	var items strings.Builder
	for range 100_000 {
		line, _ := json.Marshal(Args{"text": text(120)})
		items.WriteString(string(line) + "\n")
	}
	n.Must("import", n.Write("items.jsonl", items.String()))
	n.Must("promote", "--wisdom", n.Remember("Keep commits small"))
	transcript := n.Write("session.jsonl", session("s", text(200), text(1000)))
	for _, moment := range []string{"start", "prompt", "end"} {
		var times []time.Duration
		answers := 0
		for range 100 {
			call, _ := json.Marshal(Args{"prompt": text(60), "transcript_path": transcript, "cwd": n.Dir})
			took, _, said := n.timed(string(call), "hook", moment, "--agent", "coder")
			if times = append(times, took); strings.Contains(said, "additionalContext") {
				answers++
			} else if said != "" {
				b.Fatal(said)
			}
		}
		slices.Sort(times)
		b.Logf("%s: %d of 100 calls added context", moment, answers)
		b.ReportMetric(times[50].Seconds()*1000, "ms/"+moment+"-median")
		b.ReportMetric(times[95].Seconds()*1000, "ms/"+moment+"-p95")
	}
}
