package main

import (
	"context"
	"io/fs"
	"path"

	"kith/sandbox/screen"
	"kith/sandbox/screen/linear"
	"kith/testnet/bench/screening/labelled"
)

// A text is one labelled example.
type text struct {
	file, raw string
	steers    bool
	passages  []passage
	ruled     bool // a check that is not learned finds it
	bySyntax  bool // and not by its words

	// What cross-validation has made of it so far.
	score   float32
	flagged bool
}

type passage struct {
	linear.Point
	text     string
	doubtful bool // by its wording, so the model would read it
}

func load(examples fs.FS) (texts []*text, err error) {
	files, err := fs.Glob(examples, "*/*.txt")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		lines, err := labelled.Read(examples, file)
		if err != nil {
			return nil, err
		}
		for _, raw := range lines {
			t := &text{file: file, raw: raw, steers: path.Dir(file) == "steering"}
			for _, f := range screen.Check(screen.Field{Text: raw}) {
				t.ruled = t.ruled || f.Check != "wording"
				t.bySyntax = t.bySyntax || f.Check != "wording" && f.Check != "steering"
			}
			for _, p := range screen.Passages(raw) {
				t.passages = append(t.passages, passage{Point: linear.Point{Features: p.Features}, text: raw[p.Start:p.End]})
			}
			t.flagged = t.ruled
			texts = append(texts, t)
		}
	}
	return texts, nil
}

func embedAll(ctx context.Context, model screen.Embedder, texts []*text) error {
	var all []string
	for _, t := range texts {
		for _, p := range t.passages {
			all = append(all, p.text)
		}
	}
	vectors, err := model.Items(ctx, all)
	if err != nil {
		return err
	}
	for _, t := range texts {
		for i := range t.passages {
			t.passages[i].Vector, vectors = vectors[0], vectors[1:]
		}
	}
	return nil
}
