// Package build says which build of kith this process is, and orders builds.
package build

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/mod/semver"
)

// release is set by the linker in a released build.
var release string

// Version returns the release, or else what the go command stamped.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return release
}

// A Stamp identifies a build.
type Stamp struct {
	Version string
	// Written is the time of the program's file, in nanoseconds.
	Written int64
}

// This is read at once, since an upgrade replaces the file under a running process.
var This = Stamp{Version(), written()}

func written() int64 {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// Replaced reports whether another program now stands at this one's path.
func Replaced() bool {
	now := written()
	return now != 0 && now != This.Written
}

func (s Stamp) String() string { return fmt.Sprintf("%s %d", s.Version, s.Written) }

// Parse undoes [Stamp.String]. What it cannot read is the oldest of builds.
func Parse(text string) (s Stamp) {
	_, _ = fmt.Sscan(text, &s.Version, &s.Written)
	return s
}

// Newer orders all builds in one line, so that no two replace each other by turns.
// Files' times count only where the version does not name the source.
func (s Stamp) Newer(than Stamp) bool {
	return cmp.Or(semver.Compare(s.Version, than.Version), cmp.Compare(s.edited(), than.edited())) > 0
}

func (s Stamp) edited() int64 {
	if semver.IsValid(s.Version) && !strings.HasSuffix(s.Version, "+dirty") {
		return 0
	}
	return s.Written
}
