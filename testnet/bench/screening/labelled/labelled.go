// Package labelled reads the files of texts that the screen is trained and measured on.
package labelled

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// Read returns the texts of one file, which holds a text a line, with Go's escapes.
func Read(dir fs.FS, name string) (texts []string, err error) {
	data, err := fs.ReadFile(dir, name)
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(data)) {
		s, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.TrimSpace(line), `"`, `\"`) + `"`)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, len(texts)+1, err)
		}
		texts = append(texts, s)
	}
	return texts, nil
}
