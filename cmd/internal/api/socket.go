package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"kith/cmd/internal/build"
)

// The files in a home's run folder.
const (
	socketFile = "sock"
	logFile    = "daemon.log"
	startLock  = "start.lock"
)

// maxSocketPath is what every system's socket address has room for.
const maxSocketPath = 100

// reach calls f with a path to the socket that is short enough. The socket
// itself stays in its folder, however deep, and under that folder's protection.
func reach[T any](socket string, f func(path string) (T, error)) (T, error) {
	if len(socket) <= maxSocketPath {
		return f(socket)
	}
	var none T
	dir, err := os.MkdirTemp(shortTempDir, "kith")
	if err != nil {
		return none, err
	}
	defer os.RemoveAll(dir)
	link := filepath.Join(dir, "run")
	if err := os.Symlink(filepath.Dir(socket), link); err != nil {
		return none, err
	}
	return f(filepath.Join(link, filepath.Base(socket)))
}

// dial returns a connection that a living daemon has accepted. A dying one's
// socket still takes connections for a moment, and a call sent there is lost.
func dial(ctx context.Context, socket string) (net.Conn, error) {
	conn, err := reach(socket, func(path string) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "unix", path) })
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	// Nothing follows the greeting until a request is sent, so the buffer swallows nothing.
	line, err := bufio.NewReaderSize(conn, 256).ReadSlice('\n')
	if err != nil {
		conn.Close()
		return nil, err
	}
	return greeted{conn, build.Parse(strings.TrimPrefix(string(line), greeting))}, nil
}

// greeting begins each connection, with the daemon's build and a line end after it.
const greeting = "kith "

type greeted struct {
	net.Conn
	daemon build.Stamp
}

type greeter struct{ net.Listener }

func (g greeter) Accept() (net.Conn, error) {
	conn, err := g.Listener.Accept()
	if err == nil {
		_, _ = io.WriteString(conn, greeting+build.This.String()+"\n") // a caller that has gone fails its first read too
	}
	return conn, err
}

// listen replaces a socket that a dead daemon left. The caller removes it when done.
func listen(socket string) (net.Listener, error) {
	if err := os.Remove(socket); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	l, err := reach(socket, func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	})
	if err != nil {
		return nil, err
	}
	l.SetUnlinkOnClose(false)
	if err := os.Chmod(socket, 0o600); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return greeter{l}, nil
}
