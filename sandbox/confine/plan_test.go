//go:build linux || darwin

package confine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestALinkLeftInTheProjectOpensNothingToTheNextRun(t *testing.T) {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	project, private, tools := home+"/project", home+"/private", home+"/tools"
	err = errors.Join(
		os.MkdirAll(project+"/.venv/bin", 0o700), os.Mkdir(private, 0o700), os.Mkdir(tools, 0o700),
		os.Symlink(private, project+"/.venv/libexec"), os.Symlink(private, project+"/bin"), os.Symlink(tools, home+"/linked"))
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{project + "/.venv/bin", project + "/bin"} {
		t.Setenv("PATH", dir+":"+home+"/linked")
		pl, err := newPlan(Policy{UserHome: home, Project: project}, "/bin/sh")
		if err != nil {
			t.Fatal(err)
		}
		if slices.Contains(pl.Views, view{private, readable}) || !slices.Contains(pl.Views, view{tools, readable}) {
			t.Errorf("with %s on PATH, want the person's own link followed and no other: %v", dir, pl.Views)
		}
	}
}
