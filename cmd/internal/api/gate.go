package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"kith/node"
)

// Each confined command has a folder under gatesDir in the home's run folder.
const (
	gatesDir      = "confined"
	gateSocket    = "agent" // all of the home that the command can see
	controlSocket = "control"
)

// Running describes a confined command.
type Running struct {
	ID      string    `json:"id"`
	Agent   string    `json:"agent"`
	Packs   []string  `json:"packs"`
	Program string    `json:"program"`
	Project string    `json:"project"`
	Network bool      `json:"network"`
	Started time.Time `json:"started"`
}

// A Gate is a confined command's way to the daemon. Whoever a request says it
// is, the gate passes it on as one agent. It lives in the process that runs
// the command, and so outlasts a restart of the daemon.
type Gate struct {
	// Socket is where it listens.
	Socket  string
	close   context.CancelFunc
	serving sync.WaitGroup
}

// OpenGate serves run.Agent within run.Packs, and calls stop when a person asks for that.
func OpenGate(home node.Home, daemon *Client, run Running, stop func()) (*Gate, error) {
	run.ID = strings.ToLower(rand.Text()[:8])
	dir := filepath.Join(home.RunFile(gatesDir), run.ID)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	g := &Gate{Socket: filepath.Join(dir, gateSocket), close: cancel}
	control := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stop" {
			defer stop()
		}
		reply(w, run, nil)
	})
	for name, h := range map[string]http.Handler{gateSocket: passOn(daemon, run), controlSocket: control} {
		l, err := listen(filepath.Join(dir, name))
		if err != nil {
			return nil, errors.Join(err, g.Close())
		}
		g.serving.Go(func() { _ = serve(ctx, l, h) }) // if it fails, callers find the socket closed
	}
	return g, nil
}

// Close ends the calls under way, and removes the sockets.
func (g *Gate) Close() error {
	g.close()
	g.serving.Wait()
	return os.RemoveAll(filepath.Dir(g.Socket))
}

func passOn(daemon *Client, run Running) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		if handlers[name] == nil { // orders to the daemon itself are no use cases
			reply(w, nil, node.PersonNeeded("do that from inside `kith run`"))
			return
		}
		var req request[json.RawMessage]
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&req); err != nil {
			reply(w, nil, node.Usage.Errorf("the request is unreadable, or over %d MB: %v", maxRequest>>20, err))
			return
		}
		caller := node.Caller{Agent: run.Agent, Within: run.Packs, Packs: req.Caller.Packs, Dir: req.Caller.Dir}
		var out json.RawMessage
		err := daemon.As(caller).call(r.Context(), name, req.In, &out)
		reply(w, out, err)
	}
}

// NewGateClient returns a client for use inside `kith run`. It starts no daemon.
func NewGateClient(socket string, caller node.Caller) *Client {
	return newClient(caller, func(ctx context.Context) (net.Conn, error) {
		conn, err := dial(ctx, socket)
		if err != nil {
			return nil, startError{errors.New("the `kith run` that set " + node.GateVariable + " has ended; start it again, or unset that")}
		}
		return conn, nil
	})
}

// Confined lists the confined commands that are running, and stops those that stop holds for.
func Confined(ctx context.Context, home node.Home, stop func(Running) bool) []Running {
	running := []Running{}
	dirs, _ := os.ReadDir(home.RunFile(gatesDir)) // there is none before the first run
	for _, d := range dirs {
		dir := filepath.Join(home.RunFile(gatesDir), d.Name())
		c := NewGateClient(filepath.Join(dir, controlSocket), node.Caller{})
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second) // it may be suspended
		var run Running
		err := c.call(ctx, "describe", nil, &run)
		if err == nil {
			running = append(running, run)
			if stop(run) {
				_ = c.call(ctx, "stop", nil, &run) // it may have ended by itself
			}
		} else if info, _ := d.Info(); errors.As(err, new(startError)) && info != nil && time.Since(info.ModTime()) > time.Minute {
			os.RemoveAll(dir) // its process was killed
		}
		cancel()
		c.pool.close()
	}
	return running
}
