package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

//go:embed library.py
var libraryScript []byte

// A library is a peer with no MCP server. library.py calls it and times the call in its own
// process, so it pays for no transport.
type library struct {
	home
	argv []string

	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   strings.Builder
}

func newLibrary(dir, python string, arguments ...string) (store, error) {
	l := &library{home: home{dir, []string{"MEM0_TELEMETRY=False"}}, argv: append([]string{python, "library.py"}, arguments...)}
	return l, os.WriteFile(l.path("library.py"), libraryScript, 0o600)
}

func (l *library) start(ctx context.Context) error {
	if l.cmd != nil {
		return nil
	}
	cmd := l.command(ctx, l.argv...)
	cmd.Stderr = &l.stderr
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	l.cmd, l.requests, l.replies = cmd, requests, json.NewDecoder(replies)
	return nil
}

func (l *library) stop() {
	if l.cmd != nil {
		_ = l.requests.Close()
		_ = l.cmd.Wait()
		l.cmd = nil
	}
}

func (l *library) call(request map[string]any) (reply, error) {
	var answer struct {
		Seconds float64
		Text    string
	}
	if json.NewEncoder(l.requests).Encode(request) != nil || l.replies.Decode(&answer) != nil {
		l.stop()
		return reply{}, fmt.Errorf("library.py ended: %s", lastLine(l.stderr.String()))
	}
	return reply{time.Duration(answer.Seconds * float64(time.Second)), refs(answer.Text), len(answer.Text)}, nil
}

func (l *library) add(items ...item) (reply, error) {
	pairs := make([][2]string, len(items))
	for i, it := range items {
		pairs[i] = [2]string{it.Ref, it.flat()}
	}
	return l.call(map[string]any{"add": pairs})
}

func (l *library) load(ctx context.Context, items []item) error {
	if err := l.start(ctx); err != nil {
		return err
	}
	_, err := l.add(items...)
	return err
}

func (l *library) settle(context.Context) error { return nil }

func (l *library) search(_ context.Context, question string) (reply, error) {
	return l.call(map[string]any{"search": question})
}

func (l *library) write(_ context.Context, it item) (reply, error) { return l.add(it) }

func (l *library) memory() footprint { return footprintOf(l.cmd.Process.Pid) }
