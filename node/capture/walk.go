package capture

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"
)

// Walk lists the folders under root, itself included, and the files in them that
// Read knows. It leaves out what git would ignore, hidden names, node_modules,
// and links, which could lead anywhere. A folder that cannot be read is an
// error beside its path, and the walk goes on.
func Walk(root string) iter.Seq2[Found, error] {
	return func(yield func(Found, error) bool) {
		top := repositoryOf(root)
		ignore := gitignore.New(top)
		within := func(path string) string {
			rel, _ := filepath.Rel(top, path)
			return filepath.ToSlash(rel)
		}
		var above []string
		for dir := root; dir != top; dir = filepath.Dir(dir) {
			above = append(above, dir)
		}
		for _, dir := range slices.Backward(above) {
			if ignore.MatchPath(within(dir), true) { // it was named, so the rules above it do not count
				top, ignore = root, gitignore.New(root)
				break
			}
			ignore.AddFromFile(filepath.Join(dir, ".gitignore"), within(dir))
		}
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			found := Found{Path: path}
			if err == nil && path != root {
				name, dir := entry.Name(), entry.IsDir()
				wanted := dir && name != "node_modules" || entry.Type().IsRegular() && readerFor(name) != nil
				if !wanted || name[0] == '.' || strings.HasPrefix(name, "~$") || ignore.MatchPath(within(path), dir) {
					if dir {
						return fs.SkipDir
					}
					return nil
				}
				if dir {
					ignore.AddFromFile(filepath.Join(path, ".gitignore"), within(path))
				}
			}
			if err == nil {
				found.Info, err = entry.Info()
			}
			if !yield(found, err) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

// Found is a file or folder that Walk came upon.
type Found struct {
	Path string
	Info fs.FileInfo
}

// repositoryOf returns the top of the git work tree that holds dir, or dir itself.
func repositoryOf(dir string) string {
	for top := dir; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top
		}
		if top == filepath.Dir(top) {
			return dir
		}
	}
}
