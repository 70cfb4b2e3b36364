package mesh

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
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

// Open starts a stream to a connected peer. The stream ends with ctx, or by done.
func Open(ctx context.Context, h host.Host, to peer.ID, p protocol.ID) (s network.Stream, done func(), err error) {
	s, err = h.NewStream(network.WithNoDial(ctx, "keepers dial"), to, p)
	if err != nil {
		return nil, nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = s.Reset() })
	return s, func() { stop(); _ = s.Reset() }, nil
}

// Ask sends one request to a connected peer and reads an answer of at most limit bytes.
func Ask[A any](ctx context.Context, h host.Host, to peer.ID, p protocol.ID, request any, limit int) (answer A, err error) {
	s, done, err := Open(ctx, h, to, p)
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
