package mesh

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/multiformats/go-multistream"
)

// ErrBadFrame means that a peer sent something too large, or that does not decode.
var ErrBadFrame = errors.New("a malformed message")

// Write sends v as one frame: a big-endian length of four bytes, then CBOR.
func Write(w io.Writer, v any) error {
	body, err := cbor.Marshal(v)
	if err != nil {
		return err
	}
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body)))
	_, err = w.Write(append(frame, body...))
	return err
}

// Read receives one frame of at most limit bytes into v.
func Read(r io.Reader, limit int, v any) error {
	var head [4]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return err
	}
	size := binary.BigEndian.Uint32(head[:])
	if int64(size) > int64(limit) {
		return fmt.Errorf("%w: %d bytes, over the limit of %d", ErrBadFrame, size, limit)
	}
	body := make([]byte, size)
	if _, err := io.ReadFull(r, body); err != nil {
		return err
	}
	if cbor.Unmarshal(body, v) != nil { // the decoder's error may quote the peer
		return ErrBadFrame
	}
	return nil
}

// Open starts a stream on one connection, for the side that speaks first. The
// stream ends with ctx, or by done.
func Open(ctx context.Context, c network.Conn, p protocol.ID) (s network.Stream, done func(), err error) {
	raw, err := c.NewStream(ctx)
	if err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = raw.Reset() })
	done = func() { stop(); _ = raw.Reset() }
	if err := raw.SetProtocol(p); err != nil {
		done()
		return nil, nil, err
	}
	return eager{raw, multistream.NewMSSelect(raw, p)}, done, nil
}

// An eager stream sends its first message without waiting for its protocol to be accepted.
type eager struct {
	network.Stream
	rw io.ReadWriter
}

func (e eager) Read(p []byte) (int, error)  { return e.rw.Read(p) }
func (e eager) Write(p []byte) (int, error) { return e.rw.Write(p) }

// Conns returns the connections to id that can carry a stream: direct ones first, then the newest.
func Conns(h host.Host, id peer.ID) []network.Conn {
	var direct, through []network.Conn
	for _, c := range slices.Backward(h.Network().ConnsToPeer(id)) {
		switch {
		case c.Stat().Limited:
		case relayed(c):
			through = append(through, c)
		default:
			direct = append(direct, c)
		}
	}
	return append(direct, through...)
}

// Ask sends one request to a connected peer and reads an answer of at most limit bytes.
func Ask[A any](ctx context.Context, h host.Host, to peer.ID, p protocol.ID, request any, limit int) (answer A, err error) {
	conns := Conns(h, to)
	if len(conns) == 0 {
		return answer, network.ErrNoConn
	}
	s, done, err := Open(ctx, conns[0], p)
	if err != nil {
		return answer, err
	}
	defer done()
	if err = Write(s, request); err == nil {
		err = Read(s, limit, &answer)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return answer, err
}

// Answer makes a stream handler for [Ask]'s requests of at most limit bytes.
// The context that answer gets ends when the asker hangs up.
func Answer[R, A any](limit int, answer func(ctx context.Context, from peer.ID, request R) A) network.StreamHandler {
	return func(s network.Stream) {
		defer s.Close()
		var request R
		_ = s.SetReadDeadline(time.Now().Add(requestTimeout))
		if Read(s, limit, &request) != nil {
			_ = s.Reset()
			return
		}
		_ = s.SetReadDeadline(time.Time{})
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		go func() { // the deferred Close ends this read
			_, _ = s.Read(make([]byte, 1))
			cancel()
		}()
		a := answer(ctx, s.Conn().RemotePeer(), request)
		_ = s.SetWriteDeadline(time.Now().Add(requestTimeout))
		_ = Write(s, a)
	}
}
