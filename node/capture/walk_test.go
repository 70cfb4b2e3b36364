package capture

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWalkLeavesOutWhatGitIgnoresAndWhatIsHiddenOrLinked(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	top := t.TempDir()
	for name, text := range map[string]string{
		".git/info/exclude": "mine.md\n", ".gitignore": "*.txt\r\n!keep.txt\r\nbuild/\r\n", "docs/.gitignore": "/draft.md\n",
		"docs/a.md": "", "docs/draft.md": "", "docs/deep/draft.md": "", "docs/drop.txt": "", "docs/keep.txt": "", "docs/mine.md": "",
		"docs/.obsidian/x.md": "", "docs/node_modules/x.js": "", "docs/photo.jpg": "", "docs/secrets.yaml": "", "docs/NOTES.MD": "",
		"build/out.md": "", "outside.md": "",
	} {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(filepath.Join(top, "outside.md"), filepath.Join(top, "docs", "link.md")); err != nil {
		t.Fatal(err)
	}
	docs := []string{"docs/NOTES.MD", "docs/a.md", "docs/deep/draft.md", "docs/keep.txt"}
	for root, want := range map[string][]string{"docs": docs, ".": append(docs, "outside.md"), "build": {"build/out.md"}} {
		var got []string
		for found, err := range Walk(filepath.Join(top, root)) {
			if err != nil {
				t.Fatal(err)
			}
			if rel, _ := filepath.Rel(top, found.Path); !found.Info.IsDir() {
				got = append(got, filepath.ToSlash(rel))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", root, got, want)
		}
	}
}
