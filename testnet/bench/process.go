package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A home is a scratch folder, and the whole environment of the programs that run in it.
// Nothing else is inherited, so no peer finds the user's keys or settings.
type home struct {
	dir string
	env []string
}

func (h home) path(parts ...string) string {
	return filepath.Join(append([]string{h.dir}, parts...)...)
}

func (h home) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = h.dir
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.dir, "DO_NOT_TRACK=1", "HF_HUB_OFFLINE=1"}, h.env...)
	cmd.WaitDelay = time.Second
	return cmd
}

func (h home) run(ctx context.Context, argv ...string) ([]byte, error) {
	cmd := h.command(ctx, argv...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", filepath.Base(argv[0]), err, lastLine(stderr.String()))
	}
	return out, nil
}

func lastLine(s string) string {
	s = strings.TrimSpace(s)
	return fmt.Sprintf("%.200s", s[strings.LastIndexByte(s, '\n')+1:])
}

// A reply is one call's outcome.
type reply struct {
	took  time.Duration
	found []string
	bytes int // of the text that an agent reads
}

var errRefused = errors.New("answered with an error")

// A server is an MCP server on stdio.
type server struct {
	*mcp.ClientSession
	pid int
}

func (h home) serve(ctx context.Context, argv ...string) (*server, error) {
	cmd := h.command(ctx, argv...)
	client := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}, nil)
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", filepath.Base(argv[0]), err)
	}
	return &server{session, cmd.Process.Pid}, nil
}

func (s *server) call(ctx context.Context, tool string, arguments map[string]any) (reply, error) {
	start := time.Now()
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	took := time.Since(start)
	if err != nil {
		return reply{}, fmt.Errorf("%s: %w", tool, err)
	}
	var text string
	for _, c := range result.Content {
		if t, ok := c.(*mcp.TextContent); ok {
			text += t.Text
		}
	}
	// MemPalace reports a failure as an ordinary answer.
	if result.IsError || strings.Contains(text, `"error": "`) {
		return reply{}, fmt.Errorf("%s %w: %.200q", tool, errRefused, text)
	}
	structured, err := json.Marshal(result.StructuredContent)
	return reply{took, refs(string(structured) + text), len(text)}, err
}

// hangUp ends the server, if there is one. How it takes that is not measured.
func (s *server) hangUp() {
	if s != nil {
		_ = s.Close()
	}
}

// footprint is a process's memory in MB, or zero where there is no /proc.
type footprint struct{ resident, peak float64 }

func footprintOf(pid int) footprint {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	field := func(name string) float64 {
		m := regexp.MustCompile(name + `:\s*(\d+) kB`).FindSubmatch(status)
		if m == nil {
			return 0
		}
		kib, _ := strconv.ParseFloat(string(m[1]), 64)
		return kib * 1024 / 1e6
	}
	return footprint{field("VmRSS"), field("VmHWM")}
}
