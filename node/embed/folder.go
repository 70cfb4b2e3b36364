package embed

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kith/node/embed/internal/bert"
)

// usage is how a model was trained to be used.
type usage struct {
	Pieces                  int  // the most word pieces that it reads
	FirstPiece              bool // a text's vector is its first piece's, not the mean
	LatinOnly               bool
	QueryPrefix, ItemPrefix string
}

// maxPieces bounds the work on one text, whatever a folder asks for.
const maxPieces = 512

// A folder is a model's files as they were found.
type folder struct {
	dir   string
	files []pin
	usage usage
}

// inspect finds and checksums the files of s. It changes nothing and uses no network.
func inspect(s Spec) (folder, error) {
	dir, err := s.folder()
	if err != nil {
		return folder{}, err
	}
	f := folder{dir: dir}
	card, named := s.Card()
	next := "copy the model there again"
	if named {
		next = "`kith model pull` fetches it"
	}
	for i, name := range []string{bert.ConfigFile, bert.TokenizerFile, bert.WeightsFile} {
		found, err := checksum(filepath.Join(dir, name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return f, fmt.Errorf("%w: %s has no %s; %s", ErrMissing, dir, name, next)
		case err != nil:
			return f, fmt.Errorf("%w: %w; %s", ErrDamaged, err, next)
		case named && found.size < card.files[i].size:
			return f, fmt.Errorf("%w: %s in %s is cut short, at %d of %d bytes; %s", ErrDamaged, name, dir, found.size, card.files[i].size, next)
		case named && found != card.files[i]:
			return f, fmt.Errorf("%w: %s in %s has the wrong checksum; %s", ErrDamaged, name, dir, next)
		}
		f.files = append(f.files, found)
	}
	// A copy of a catalog model is that model, wherever it lies.
	for _, c := range Catalog() {
		if slices.Equal(c.files, f.files) {
			f.usage = c.usage
			return f, nil
		}
	}
	if f.usage, err = readUsage(dir); err != nil {
		return f, fmt.Errorf("%w: %s: %w", ErrWrong, dir, err)
	}
	return f, nil
}

// id changes whenever the vectors would.
func (f folder) id() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%v %+v", f.files, f.usage)))
}

// readUsage reads the optional files that sentence-transformers keeps beside a model.
func readUsage(dir string) (usage, error) {
	settings := struct {
		Length  int  `json:"max_seq_length"`
		First   bool `json:"pooling_mode_cls_token"`
		Mean    bool `json:"pooling_mode_mean_tokens"`
		Prompts struct{ Query, Document, Passage string }
	}{Length: 256, Mean: true}
	for _, name := range []string{"sentence_bert_config.json", "1_Pooling/config.json", "config_sentence_transformers.json"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err == nil {
			err = json.Unmarshal(data, &settings)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return usage{}, fmt.Errorf("%s: %w", name, err)
		}
	}
	if settings.First == settings.Mean {
		return usage{}, errors.New("its pooling is neither the mean nor the first token")
	}
	return usage{
		Pieces:      min(max(settings.Length, 8), maxPieces),
		FirstPiece:  settings.First,
		QueryPrefix: settings.Prompts.Query,
		ItemPrefix:  cmp.Or(settings.Prompts.Document, settings.Prompts.Passage),
	}, nil
}
