package capture

import (
	"context"
	"strings"
)

// readPlain reads prose and source code. A block starts at an unindented line
// after a blank one, which is a paragraph in one and a declaration in the other.
func readPlain(_ context.Context, f file, out emit) error {
	text, err := readText(f)
	if err != nil {
		return err
	}
	doc := newDocument(out, f.name, "line")
	start, startLine, offset, n, afterBlank := 0, 1, 0, 1, false
	for line := range strings.Lines(text) {
		blank := strings.TrimSpace(line) == ""
		if afterBlank && !blank && line[0] != ' ' && line[0] != '\t' {
			doc.block(text[start:offset], startLine)
			start, startLine = offset, n
		}
		offset, n, afterBlank = offset+len(line), n+1, blank
	}
	doc.block(text[start:], startLine)
	return doc.flush()
}
