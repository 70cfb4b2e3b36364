// Package feed reads files with the rights of the process that it runs in, and
// hands them to a node in parts. So the daemon never opens a path for a caller,
// and no parser runs beside the keys. It knows nothing of the store.
package feed

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"kith/node/capture"
)

// A Sink is the node's end of an import.
type Sink struct {
	// Known lists the files at or under some paths that the node holds.
	Known func(ctx context.Context, paths []string) ([]Source, error)
	// Take stores parts. Once it has returned with more unset, all can be recalled.
	Take func(ctx context.Context, parts []Part, more bool) (Tally, error)
}

// A Source is a file as it was when last imported.
type Source struct {
	Path string `json:"path"`
	Size int64  `json:"size,omitempty"`
	// Changed is its modification time in Unix nanoseconds, or 0 if it must be read again.
	Changed  int64 `json:"changed,omitempty"`
	Passages int   `json:"passages,omitempty"`
}

// A Part is a piece of one file: passages first, then the bytes of the original.
type Part struct {
	Source
	// Run tells one reading of the file from another, and N counts its parts from 0.
	Run      string    `json:"run"`
	N        int       `json:"n,omitempty"`
	New      []Passage `json:"new,omitempty"`
	Original []byte    `json:"original,omitempty"`
	// Last ends the reading: passages that it did not bring are no longer in the file.
	Last bool `json:"last,omitempty"`
	Gone bool `json:"gone,omitempty"`
}

// A Passage knows how often its thread has said the same before.
type Passage struct {
	capture.Passage
	Again int `json:"again,omitempty"`
}

// A Tally counts passages, and names the files that failed.
type Tally struct {
	Added     int       `json:"added"`
	Unchanged int       `json:"unchanged"`
	Removed   int       `json:"removed"`
	Files     int       `json:"files"`
	Failed    []Failure `json:"failed"`
	// Redacted counts the credentials that were taken out of new passages.
	Redacted int `json:"redacted,omitempty"`
}

// A Failure is a file that was not imported, and why.
type Failure struct {
	Path  string `json:"path"`
	Cause string `json:"cause"`
}

func (t *Tally) add(more Tally) {
	t.Added, t.Unchanged, t.Removed = t.Added+more.Added, t.Unchanged+more.Unchanged, t.Removed+more.Removed
	t.Files, t.Redacted = t.Files+more.Files, t.Redacted+more.Redacted
	for _, f := range more.Failed {
		if n := len(t.Failed); n == 0 || t.Failed[n-1].Path != f.Path { // its later parts fail too
			t.Failed = append(t.Failed, f)
		}
	}
}

// Err returns the failures as one error, or nil.
func (t *Tally) Err() error {
	var errs []error
	for _, f := range t.Failed {
		errs = append(errs, errors.New(f.Path+": "+f.Cause))
	}
	return errors.Join(errs...)
}

// Under reports whether path is one of roots, or inside one.
func Under(path string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(path, strings.TrimSuffix(root, string(os.PathSeparator)))
		return ok && (rest == "" || os.IsPathSeparator(rest[0]))
	})
}

// Run imports files and folders. A file that cannot be read is named in the
// tally and holds up no other. Finished files are not read again until they
// change, so a run that was interrupted resumes. progress may be nil.
func Run(ctx context.Context, sink Sink, paths []string, progress func(Tally)) (Tally, error) {
	return (&run{sink: sink, progress: progress}).all(ctx, paths)
}

type run struct {
	sink     Sink
	progress func(Tally)
	onFolder func(path string) // called before the folder is read
	known    map[string]Source
	seen     map[string]bool

	batch   batch
	batches chan batch
}

// A batch is one call of the sink, with what was found out on the way to it.
type batch struct {
	parts           []Part
	bytes, passages int
	tally           Tally
	last            bool
}

func (r *run) all(ctx context.Context, paths []string) (Tally, error) {
	total := Tally{Failed: []Failure{}}
	var roots []string
	for _, path := range paths {
		root, err := Resolve(path)
		if err != nil {
			r.fail(path, err)
			continue
		}
		roots = append(roots, root)
	}
	sources, err := r.sink.Known(ctx, roots)
	if err != nil {
		return total, err
	}
	r.known, r.seen, r.batches = map[string]Source{}, map[string]bool{}, make(chan batch)
	for _, s := range sources {
		r.known[s.Path] = s
	}

	// Files are parsed while the node stores the batch before.
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		defer close(r.batches)
		for _, root := range roots {
			r.root(ctx, root)
		}
		for _, s := range sources {
			r.sweep(ctx, s.Path)
		}
		r.batch.last = true
		r.flush(ctx)
	}()
	for b := range r.batches {
		total.add(b.tally)
		if len(b.parts) > 0 && ctx.Err() == nil {
			taken, err := r.sink.Take(ctx, b.parts, !b.last)
			if total.add(taken); err != nil {
				cancel(err)
			}
		}
		if r.progress != nil {
			r.progress(total)
		}
	}
	return total, context.Cause(ctx)
}

func (r *run) root(ctx context.Context, root string) {
	info, err := os.Stat(root)
	if err == nil && !info.IsDir() {
		err = r.file(ctx, root, info)
	}
	if err != nil || !info.IsDir() {
		r.fail(root, err)
		return
	}
	for found, err := range capture.Walk(root) {
		switch {
		case ctx.Err() != nil:
			return
		case err == nil && !found.Info.IsDir():
			err = r.file(ctx, found.Path, found.Info)
		case err == nil && r.onFolder != nil:
			r.onFolder(found.Path)
		}
		if !errors.Is(err, capture.ErrUnknownFormat) && !errors.Is(err, fs.ErrNotExist) {
			r.fail(found.Path, err)
		}
	}
}

// sweep tells the node of a document that was deleted.
func (r *run) sweep(ctx context.Context, path string) {
	if r.seen[path] || capture.IsExport(path) {
		return
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		r.send(ctx, Part{Source: Source{Path: path}, Run: "gone", Last: true, Gone: true})
	}
}

func (r *run) fail(path string, err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	cause := err.Error()
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		cause = e.Err.Error() + "; check the path and its permissions"
	}
	r.batch.tally.Failed = append(r.batch.tally.Failed, Failure{path, cause})
}

func (r *run) send(ctx context.Context, part Part) {
	size := len(part.Original) + len(part.Path)
	for i := range part.New {
		size += part.New[i].size()
	}
	if r.batch.bytes+size > maxBatchBytes || r.batch.passages+len(part.New) > MaxBatch {
		r.flush(ctx)
	}
	r.batch.parts = append(r.batch.parts, part)
	r.batch.bytes, r.batch.passages = r.batch.bytes+size, r.batch.passages+len(part.New)+1
}

func (r *run) flush(ctx context.Context) {
	select {
	case r.batches <- r.batch:
	case <-ctx.Done():
	}
	r.batch = batch{}
}
