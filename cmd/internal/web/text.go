package web

import (
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"

	"kith/cmd/internal/words"
	"kith/sandbox/screen"
)

// text returns someone's words as HTML that is only ever text, with each
// character that a browser would obey or hide spelled out.
func text(s string) template.HTML { return marked(s, "", nil) }

// line is [text] for a name or a label, which must not disturb the sentence around it.
func line(s string) template.HTML {
	return "<bdi>" + text(strings.ReplaceAll(s, "\n", `\n`)) + "</bdi>"
}

// marked is [text] with the findings in one field marked.
func marked(s, field string, findings []screen.Finding) template.HTML {
	found := func(at int) bool {
		for _, f := range findings {
			if f.Field == field && f.Start <= at && at < f.End {
				return true
			}
		}
		return false
	}
	var b strings.Builder
	start, marking := 0, false
	upTo := func(end, next int) {
		b.WriteString(template.HTMLEscapeString(s[start:end]))
		start = next
	}
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		if found(i) != marking {
			upTo(i, i)
			if marking = !marking; marking {
				b.WriteString("<mark>")
			} else {
				b.WriteString("</mark>")
			}
		}
		if words.Hidden(r) && !strings.HasPrefix(s[i:], "\r\n") {
			upTo(i, i+size)
			fmt.Fprintf(&b, `<span class="unseen">U+%04X</span>`, r)
		}
		i += size
	}
	upTo(len(s), len(s))
	if marking {
		b.WriteString("</mark>")
	}
	return template.HTML(b.String())
}
