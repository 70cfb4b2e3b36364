// Package capture cuts files and conversations into passages, as a stream.
// It knows formats, and nothing of the store, of packs or of who may see what.
package capture

import (
	"fmt"
	"strconv"
	"time"
)

// A Passage is one piece of a source, small enough to be recalled on its own.
type Passage struct {
	Text    string
	Why     string // the reasoning, where the source gives it
	Ref     string // the source's own id for it
	Thread  string // the conversation that it belongs to
	Speaker string
	Place   string // where in the source: "line 12", "page 3"
	Turn    int    // position in its thread, from 1; 0 without a thread
	At      time.Time
}

func atLine(n int) string { return "line " + strconv.Itoa(n) }

func lineError(n int, err error) error { return fmt.Errorf("line %d: %w", n, err) }

// turns numbers passages within their threads.
type turns map[string]int

func (t turns) next(thread string) int {
	if thread == "" {
		return 0
	}
	t[thread]++
	return t[thread]
}
