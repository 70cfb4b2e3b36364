package capture

import (
	"bytes"
	"encoding/json"
	"hash/maphash"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"kith/node/recall"
)

// Sentences cuts text after full stops and line ends. The parts add up to the text.
func Sentences(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, ended := 0, false
		for i, r := range text {
			if ended && !unicode.IsSpace(r) {
				if !yield(text[start:i]) {
					return
				}
				start, ended = i, false
			}
			ended = ended || strings.ContainsRune("\n。！？", r) ||
				r == ' ' && i > 0 && strings.IndexByte(".!?", text[i-1]) >= 0 && !isAbbreviation(text[start:i])
		}
		if start < len(text) {
			yield(text[start:])
		}
	}
}

func isAbbreviation(s string) bool {
	return strings.HasSuffix(s, "e.g.") || strings.HasSuffix(s, "i.e.") || strings.HasSuffix(s, " vs.")
}

// echoes knows what kith supplied in a session, as runs of words. Without it,
// each memory that an agent quotes would come back as a new one.
type echoes map[uint64]bool

const echoRun = 4 // words

var (
	echoSeed = maphash.MakeSeed()
	// A client records a tool's text, or else its structured answer.
	echoMarks = []string{SuppliedTag, SuppliedNotice, `recall_id`}
)

// WithoutSupplied blanks the lines of a transcript that hold what kith said, or
// was told through its tools. A kept copy would otherwise outlive their erasure.
func WithoutSupplied(name string, chunk []byte) []byte {
	marks := slices.Concat(echoMarks, []string{"mcp__kith__", "mcp_kith_", `"server":"kith"`, `\"tier\":\"claim\"`})
	marked := func(b []byte) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(b, []byte(mark)) })
	}
	if !strings.EqualFold(filepath.Ext(name), ".jsonl") || !marked(chunk) {
		return chunk
	}
	var kept []byte
	for line := range bytes.Lines(chunk) {
		if marked(line) {
			line = line[len(bytes.TrimRight(line, "\r\n")):]
		}
		kept = append(kept, line...)
	}
	return kept
}

// note takes in a transcript's line, if it holds the output of a hook or a tool of kith's.
func (e echoes) note(line []byte) {
	if !slices.ContainsFunc(echoMarks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) }) {
		return
	}
	for tokens := json.NewDecoder(bytes.NewReader(line)); ; {
		token, err := tokens.Token()
		if err != nil {
			return
		}
		text, _ := token.(string)
		if _, inside, tagged := strings.Cut(text, "<"+SuppliedTag+">"); tagged {
			text, _, _ = strings.Cut(inside, "</"+SuppliedTag+">")
		} else if !slices.ContainsFunc(echoMarks[1:], func(mark string) bool { return strings.Contains(text, mark) }) {
			continue
		}
		for _, run := range runsOf(recall.PlainWords(strings.ReplaceAll(text, `\n`, " "))) {
			e[run] = true
		}
	}
}

// without drops the sentences that are mostly made of supplied words.
func (e echoes) without(text string) string {
	if len(e) == 0 {
		return text
	}
	var kept strings.Builder
	for sentence := range Sentences(text) {
		words := recall.PlainWords(sentence)
		echoed, upTo := 0, 0
		for i, run := range runsOf(words) {
			if e[run] {
				echoed, upTo = echoed+i+echoRun-max(i, upTo), i+echoRun
			}
		}
		if 2*echoed <= len(words) {
			kept.WriteString(sentence)
		}
	}
	return strings.TrimSpace(kept.String())
}

func runsOf(words []string) []uint64 {
	var runs []uint64
	for i := 0; i+echoRun <= len(words); i++ {
		runs = append(runs, maphash.Comparable(echoSeed, [echoRun]string(words[i:i+echoRun])))
	}
	return runs
}
