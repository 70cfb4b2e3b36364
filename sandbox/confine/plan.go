//go:build linux || darwin

package confine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// access says how a path appears. When one path is given twice, the later
// constant wins.
type access int

const (
	readable access = iota + 1
	scratch         // empty and writable, and gone afterwards
	writable
	frozen // readable, whatever else was asked
	hidden
)

// A view is one path, free of symbolic links, and how it appears.
type view struct {
	Path   string
	Access access
}

// A plan is a policy made concrete for this machine.
type plan struct {
	Project   string
	Socket    string
	Views     []view            // a folder comes before what is in it
	Links     map[string]string // the symbolic links that lead to the views
	Pins      []string          // writable paths that must keep their place
	NoNetwork bool
}

type planner struct {
	views   map[string]access
	links   map[string]string
	guarded []string // what must not be moved, with the links that lead to it
}

func newPlan(p Policy, program string) (*plan, error) {
	b := planner{views: map[string]access{}, links: map[string]string{}}
	home := b.add(p.UserHome, scratch)
	b.addAll(scratchFolders, scratch)
	b.addAll(systemFolders, readable)
	b.addTools(home, program, append([]string{p.Project}, p.Write...))
	b.addAll([]string{filepath.Join(home, ".gitconfig"), filepath.Join(home, ".config/git/config"), filepath.Join(home, ".rustup")}, readable)
	b.add(p.Program, frozen)
	b.addAll(p.Hide, hidden)
	for _, path := range p.Read {
		if err := b.share(path, readable, home); err != nil {
			return nil, err
		}
	}
	for _, path := range append([]string{p.Project}, p.Write...) {
		if err := b.share(path, writable, home); err != nil {
			return nil, err
		}
	}
	// A tool's folder opens nothing that is hidden.
	maps.DeleteFunc(b.views, func(path string, a access) bool { return a != frozen && b.hides(filepath.Dir(path)) })
	out := &plan{Links: b.links, NoNetwork: p.NoNetwork}
	out.Project, _ = b.resolve(p.Project)
	if out.Project == "" {
		return nil, fmt.Errorf("the project folder %s does not exist", p.Project)
	}
	for _, path := range foreignSockets() {
		if actual, err := filepath.EvalSymlinks(path); err == nil && b.shows(actual) {
			b.views[actual] = hidden
		}
	}
	if out.Socket, _ = b.resolve(p.Socket); out.Socket != "" {
		b.views[out.Socket] = frozen
	}
	for _, path := range slices.Sorted(maps.Keys(b.views)) {
		a, outer := b.views[path], b.around(path)
		if a == readable && b.shows(filepath.Dir(path)) || a == hidden && (outer == hidden || outer == 0) {
			continue // it would change nothing, or take away a write that was granted
		}
		out.Views = append(out.Views, view{path, a})
	}
	out.Pins = b.pins()
	return out, nil
}

// share adds a path that the person named, unless it would undo the sandbox.
func (b *planner) share(path string, a access, home string) error {
	actual, _ := b.resolve(path)
	switch {
	case actual == "":
	case actual == home || actual == "/":
		return fmt.Errorf("%s holds your keys and start-up files, so a confined command cannot have it: work in a project folder", actual)
	case b.hides(actual):
		return fmt.Errorf("%s is kept from confined commands: work in a project folder", actual)
	case b.views[actual] == scratch:
		b.views[actual] = a
	default:
		b.add(path, a)
	}
	return nil
}

// addTools shows the folders on PATH, and the installations that they and the
// command belong to.
func (b *planner) addTools(home, program string, changeable []string) {
	// An earlier run may have left a link to anywhere in what it could change.
	add := func(path string) string {
		_, links := b.resolve(path)
		for _, dir := range changeable {
			dir, _ = b.resolve(dir)
			if dir != "" && slices.ContainsFunc(links, func(link string) bool { return within(dir, link) }) {
				return ""
			}
		}
		return b.add(path, readable)
	}
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if actual := b.add(program, readable); actual != "" {
		if before, _, ok := strings.Cut(actual, "/node_modules/"); ok {
			b.add(before+"/node_modules", readable)
		} else if filepath.Base(filepath.Dir(actual)) == "bin" {
			dirs = append(dirs, filepath.Dir(actual))
		}
	}
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		if dir = add(dir); dir == "" {
			continue
		}
		prefix := filepath.Dir(dir)
		isInstallation := add(prefix+"/lib")+add(prefix+"/libexec") != ""
		if isInstallation && !within(prefix, filepath.Join(home, ".local")) {
			b.add(prefix, readable)
		}
	}
}

func (b *planner) addAll(paths []string, a access) {
	for _, path := range paths {
		b.add(path, a)
	}
}

// add records a view and returns its real path, or "" if there is none.
func (b *planner) add(path string, a access) string {
	actual, links := b.resolve(path)
	if actual == "" || actual == "/" {
		return ""
	}
	b.views[actual] = max(b.views[actual], a)
	if a != readable && a != writable {
		b.guarded = append(append(b.guarded, links...), filepath.Dir(actual))
	}
	return actual
}

// resolve is filepath.EvalSymlinks that also notes each link on the way, so
// that the path leads to the same place inside.
func (b *planner) resolve(path string) (actual string, links []string) {
	const maxLinks = 40
	abs, err := filepath.Abs(path)
	if path == "" || err != nil {
		return "", nil
	}
	actual, rest := "/", strings.Split(abs, "/")
	for len(rest) > 0 {
		next := filepath.Join(actual, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil || len(links) > maxLinks {
			return "", nil
		}
		if info.Mode()&os.ModeSymlink == 0 {
			actual = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", nil
		}
		b.links[next], links = target, append(links, next)
		if rest = append(strings.Split(target, "/"), rest...); filepath.IsAbs(target) {
			actual = "/"
		}
	}
	return actual, links
}

// at is the access that path gets from the deepest view that holds it.
func (b *planner) at(path string) access {
	if path == "/" {
		return 0
	}
	outer := b.around(path)
	if b.views[path] == readable && outer == writable {
		return writable
	}
	return cmp.Or(b.views[path], outer)
}

func (b *planner) around(path string) access { return b.at(filepath.Dir(path)) }

func (b *planner) shows(path string) bool {
	a := b.at(path)
	return a == readable || a == writable
}

func (b *planner) hides(path string) bool {
	return path != "/" && (b.views[path] == hidden || b.hides(filepath.Dir(path)))
}

// pins lists the writable folders and links above each guarded path. Renaming
// one would make room for an impostor at that path.
func (b *planner) pins() []string {
	var pins []string
	for _, path := range b.guarded {
		for ; path != "/"; path = filepath.Dir(path) {
			if b.at(path) == writable && b.views[path] != writable {
				pins = append(pins, path)
			}
		}
	}
	slices.Sort(pins)
	return slices.Compact(pins)
}

// within reports whether path is dir or lies under it.
func within(dir, path string) bool {
	return dir == "/" || path == dir || strings.HasPrefix(path, dir+"/")
}
