package feed

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// One imports a file that was handed over, and so has a name but no path. It is
// known by its content too, so that it never replaces another of the same name.
func One(ctx context.Context, take func(context.Context, []Part) (Tally, error), name string, content io.ReaderAt, size int64) (Tally, error) {
	whole := func() *io.SectionReader { return io.NewSectionReader(content, 0, size) }
	sum := sha256.New()
	if _, err := io.Copy(sum, whole()); err != nil {
		return Tally{}, err
	}
	name = filepath.Base(strings.ToValidUTF8(name, "?"))
	source := Source{Path: filepath.Join("dropped", fmt.Sprintf("%x", sum.Sum(nil)[:6]), name), Size: size}

	var total Tally
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	g := reading{part: Part{Source: source, Run: rand.Text()[:10]}, send: func(p Part) {
		if ctx.Err() == nil {
			taken, err := take(ctx, []Part{p})
			if total.add(taken); errors.Join(err, taken.Err()) != nil {
				cancel(errors.Join(err, taken.Err()))
			}
		}
	}}
	err := g.passages(ctx, whole())
	if err == nil {
		err = g.original(ctx, whole())
	}
	if cause := context.Cause(ctx); cause != nil {
		return total, cause
	}
	if err != nil {
		return total, fmt.Errorf("%s was not read: %w", name, err)
	}
	return total, nil
}
