// Package words is how the terminal and the page both write things for a person to read.
package words

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Hidden reports whether a terminal or a browser would obey r, or not show it.
func Hidden(r rune) bool {
	return r != '\n' && r != '\t' && !unicode.IsGraphic(r) || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point) || r >= 0xE0100 && r <= 0xE01EF
}

// Visible spells out each character that is [Hidden].
func Visible(s string) string {
	if !strings.ContainsFunc(s, Hidden) {
		return s
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if Hidden(r) {
			fmt.Fprintf(&b, "<U+%04X>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Count says "1 item" or "2 items".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Day is a date in local time.
func Day(t time.Time) string { return t.Local().Format("2 Jan 2006") }

// Moment is a date and a time, in local time.
func Moment(t time.Time) string { return t.Local().Format("2 Jan 2006 15:04") }

// Short is an id as people read and type it.
func Short(id string) string { return id[:min(len(id), 8)] }
