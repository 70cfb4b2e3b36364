package web

import (
	"context"
	"errors"
	"fmt"
	"mime/multipart"

	"kith/cmd/internal/words"
	"kith/node"
	"kith/node/feed"
	"kith/ontology"
)

func init() {
	page("/add", func(v *visit) (view, error) {
		list, err := call(v, node.ListPacks, struct{}{})
		return view{"Add", "add", "add", map[string]any{"Packs": list.Packs, "Kinds": ontology.Kinds}}, err
	})
	act("/remember", remember)
	act("/import", importFiles)
}

func remember(v *visit) (outcome, error) {
	it, err := call(v, node.Remember, node.RememberRequest{Text: v.field("text"), Why: v.field("why"), Kind: v.field("kind"), Pack: v.field("pack")})
	done := outcome{Say: "Saved. Only you have it so far.", Go: "item/" + it.ID}
	if len(it.Redacted) > 0 {
		done.Say = "Saved, without the secret that it held."
	}
	return done, err
}

func importFiles(v *visit) (outcome, error) {
	if v.MultipartForm == nil || len(v.MultipartForm.File["file"]) == 0 {
		return outcome{}, node.Usage.Errorf("choose a file, or drop one on the page")
	}
	var added, unchanged int
	var failed []error
	for _, upload := range v.MultipartForm.File["file"] {
		tally, err := importFile(v, upload)
		added, unchanged, failed = added+tally.Added, unchanged+tally.Unchanged, append(failed, err)
	}
	done := fmt.Sprintf("Added %s.", words.Count(added, "passage"))
	if unchanged > 0 {
		done += fmt.Sprintf(" You had %d already.", unchanged)
	}
	if err := errors.Join(failed...); err != nil {
		return outcome{}, fmt.Errorf("%s %w", done, err)
	}
	return outcome{Say: done}, nil
}

func importFile(v *visit, upload *multipart.FileHeader) (feed.Tally, error) {
	file, err := upload.Open()
	if err != nil {
		return feed.Tally{}, err
	}
	defer file.Close()
	take := func(_ context.Context, parts []feed.Part) (feed.Tally, error) {
		return call(v, node.Take, node.TakeRequest{Parts: parts, Pack: v.field("pack")})
	}
	return feed.One(v.Context(), take, upload.Filename, file, upload.Size)
}
