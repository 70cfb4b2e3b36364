package capture

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is generous because transcripts carry pictures inside their lines.
const maxLine = 64 << 20

var errEncoding = errors.New("this is not UTF-8 text; save the file as UTF-8 and import it again")

// decoded drops a byte order mark, and turns UTF-16 that has one into UTF-8.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func isText(b []byte) bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

// eachLine calls f with every line that is not blank, and adds the line's number to its error.
func eachLine(r io.Reader, f func(n int, line []byte) error) error {
	sc := bufio.NewScanner(decoded(r))
	sc.Buffer(make([]byte, 64<<10), maxLine)
	n := 1
	for ; sc.Scan(); n++ {
		line := bytes.TrimSpace(sc.Bytes())
		if len(line) == 0 {
			continue
		}
		if !isText(line) {
			return lineError(n, errEncoding)
		}
		if err := f(n, line); err != nil {
			return lineError(n, err)
		}
	}
	if errors.Is(sc.Err(), bufio.ErrTooLong) {
		return lineError(n, fmt.Errorf("the line is longer than %d MB; split it", maxLine>>20))
	}
	return sc.Err()
}
