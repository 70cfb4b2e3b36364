package bert

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Tokenizer cuts text into the word pieces of a BERT vocabulary. Markers such as [SEP]
// in a text are only text.
type Tokenizer struct {
	vocab                   map[string]int32
	prefix                  string
	lowercase, stripAccents bool
	unknown, cls, sep       int32
}

const (
	// maxWord is BERT's own limit: a longer word is one unknown piece.
	maxWord = 100
	// bytesPerPiece bounds how much of a long text is even looked at.
	bytesPerPiece = 32
)

// parseTokenizer reads tokenizer.json, for a model that has size word embeddings.
func parseTokenizer(data []byte, size int) (*Tokenizer, error) {
	var file struct {
		Normalizer struct {
			Type         string
			Lowercase    bool
			StripAccents *bool `json:"strip_accents"`
		}
		Model struct {
			Prefix string `json:"continuing_subword_prefix"`
			Vocab  map[string]int32
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("not a whole WordPiece tokenizer: %w", err)
	}
	if file.Normalizer.Type != "BertNormalizer" {
		return nil, fmt.Errorf("its normalizer is %q, and only BertNormalizer is supported", file.Normalizer.Type)
	}
	t := &Tokenizer{vocab: file.Model.Vocab, prefix: file.Model.Prefix, lowercase: file.Normalizer.Lowercase}
	t.stripAccents = t.lowercase
	if strip := file.Normalizer.StripAccents; strip != nil {
		t.stripAccents = *strip
	}
	for _, id := range t.vocab {
		if id < 0 || int(id) >= size {
			return nil, fmt.Errorf("it has piece %d, and the model only %d: they belong to different models", id, size)
		}
	}
	for piece, id := range map[string]*int32{"[UNK]": &t.unknown, "[CLS]": &t.cls, "[SEP]": &t.sep} {
		var ok bool
		if *id, ok = t.vocab[piece]; !ok {
			return nil, fmt.Errorf("its vocabulary lacks %s", piece)
		}
	}
	return t, nil
}

// A Sequence is one input of the encoder.
type Sequence struct {
	ids []int32
	// second is where the second text of a pair begins.
	second int
}

// Single encodes the start of a text in at most limit pieces.
func (t *Tokenizer) Single(text string, limit int) Sequence {
	ids := append(t.appendPieces([]int32{t.cls}, text, limit-1), t.sep)
	return Sequence{ids, len(ids)}
}

// Pair encodes two texts in at most limit pieces, of which the first takes at most half.
func (t *Tokenizer) Pair(first, second string, limit int) Sequence {
	s := t.Single(first, limit/2)
	s.ids = append(t.appendPieces(s.ids, second, limit-1), t.sep)
	return s
}

// Reads reports whether the vocabulary knows at least half of a single text's pieces.
func (t *Tokenizer) Reads(s Sequence) bool {
	pieces, unknown := len(s.ids)-2, 0
	for _, id := range s.ids {
		if id == t.unknown {
			unknown++
		}
	}
	return pieces > 0 && 2*unknown <= pieces
}

func (t *Tokenizer) appendPieces(ids []int32, text string, limit int) []int32 {
	for word := range strings.FieldsSeq(t.normalize(text[:min(len(text), limit*bytesPerPiece)])) {
		if ids = t.appendWord(ids, word); len(ids) >= limit {
			return ids[:limit]
		}
	}
	return ids
}

// normalize folds a text, and sets spaces around what counts as a word by itself.
func (t *Tokenizer) normalize(text string) string {
	if t.stripAccents {
		text = norm.NFD.String(text)
	}
	var b strings.Builder
	for _, r := range text {
		switch {
		case unicode.IsSpace(r) && (!unicode.IsControl(r) || strings.ContainsRune("\t\n\r", r)):
			b.WriteByte(' ')
		case r == utf8.RuneError, unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co), t.stripAccents && unicode.Is(unicode.Mn, r):
		case unicode.IsPunct(r), r < utf8.RuneSelf && unicode.IsSymbol(r), unicode.Is(unicode.Unified_Ideograph, r):
			b.WriteByte(' ')
			b.WriteRune(r)
			b.WriteByte(' ')
		case t.lowercase:
			b.WriteRune(unicode.ToLower(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// appendWord takes the longest known piece, again and again.
func (t *Tokenizer) appendWord(ids []int32, word string) []int32 {
	if utf8.RuneCountInString(word) > maxWord {
		return append(ids, t.unknown)
	}
	before, prefix := len(ids), ""
	for word != "" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := t.vocab[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return append(ids[:before], t.unknown)
		}
		word, prefix = word[end:], t.prefix
	}
	return ids
}
