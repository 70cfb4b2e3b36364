package capture

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A document joins blocks of text into passages. A passage never crosses a
// heading, and opens with the headings above it, so that it makes sense alone.
type document struct {
	out   emit
	unit  string // what places are counted in: line, page or paragraph
	trail []heading
	bare  bool // the last heading has nothing under it yet
	body  strings.Builder
	start int
	err   error // the first failure; what follows is dropped
}

type heading struct {
	level int
	text  string
}

func newDocument(out emit, title, unit string) *document {
	return &document{out: out, unit: unit, trail: []heading{{0, clip(title, maxHeading)}}}
}

func (d *document) heading(level int, text string, at int) {
	if text = oneLine(text); text == "" {
		return
	}
	if level > d.trail[len(d.trail)-1].level {
		d.bare = false // it lives on above the new one
	}
	d.flush()
	d.trail = slices.DeleteFunc(d.trail, func(h heading) bool { return h.level >= level })
	d.trail = append(d.trail, heading{level, clip(text, maxHeading)})
	d.bare, d.start = true, at
	if len(text) > maxHeading {
		d.block(text, at)
	}
}

func (d *document) block(text string, at int) {
	for offset, piece := range pieces(text) {
		if d.body.Len() > 0 && d.body.Len()+len(piece) > fullPassage {
			d.flush()
		}
		if d.unit == "line" {
			at += offset
		}
		if d.body.Len() == 0 {
			d.start = at
		} else {
			d.body.WriteString("\n\n")
		}
		d.body.WriteString(piece)
	}
}

// flush ends the passage under way, and returns the document's first failure.
func (d *document) flush() error {
	if d.err == nil && (d.body.Len() > 0 || d.bare) {
		var titles []string
		for _, h := range d.trail {
			titles = append(titles, h.text)
		}
		text := strings.Join(slices.CompactFunc(titles, strings.EqualFold), " > ") + "\n" + d.body.String()
		d.err = d.out(Passage{Text: strings.TrimSpace(text), Place: d.unit + " " + strconv.Itoa(d.start)})
	}
	d.body.Reset()
	d.bare = false
	return d.err
}

// pieces cuts text into parts of at most maxPassage bytes. With each comes the
// number of lines between its start and the start of the one before.
func pieces(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for lines := 0; text != ""; {
			rest := strings.TrimLeft(text, "\n")
			lines += len(text) - len(rest)
			n := cutPoint(rest)
			if piece := strings.TrimRight(rest[:n], " \t\n"); piece != "" {
				if !yield(lines, piece) {
					return
				}
				lines = 0
			}
			lines += strings.Count(rest[:n], "\n")
			text = rest[n:]
		}
	}
}

// cutPoint prefers the end of a paragraph, then of a sentence, a line and a word.
func cutPoint(text string) int {
	if len(text) <= maxPassage {
		return len(text)
	}
	window := clip(text, fullPassage*3/2)
	for _, gap := range []string{"\n\n", ".\n", ". ", "。", "\n", " "} {
		if i := strings.LastIndex(window, gap); i > fullPassage/2 {
			return i + len(gap)
		}
	}
	return len(window)
}

// clip returns at most n bytes of s, in whole characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 1 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }
