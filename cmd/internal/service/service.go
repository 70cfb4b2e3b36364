// Package service has a desktop start kith at login, and hand it kith:// links.
// It needs no administrator, and knows nothing of the node.
package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/natefinch/atomic"
)

// Kith says how to start kith.
type Kith struct {
	Program string // an absolute path
	Env     map[string]string
	Log     string
}

func (k Kith) pairs() []string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(k.Env)) {
		pairs = append(pairs, name+"="+k.Env[name])
	}
	return pairs
}

// A Setup is what one system needs.
type Setup struct {
	// Manager names what starts kith.
	Manager string
	// Note is what the person has yet to do.
	Note string

	files           []file
	made            []string // folders that the steps make
	install, remove []step
	// registered succeeds, and prints the program's path, where there is no file to compare.
	registered step
	active     step
	program    string
}

type file struct{ path, text string }

type step struct {
	argv []string
	// optional is for links, which a server has no desktop for, and for undoing what may not be there.
	optional bool
}

func must(argv ...string) step { return step{argv: argv} }
func try(argv ...string) step  { return step{argv: argv, optional: true} }

// For returns the setup of a system, named as in GOOS.
func For(system string, k Kith) (Setup, error) {
	special := "\"%$`\\"
	if system == "windows" {
		special = `"%`
	}
	for _, text := range append(k.pairs(), k.Program, k.Log) {
		if strings.ContainsAny(text, special) || strings.ContainsFunc(text, unicode.IsControl) {
			return Setup{}, fmt.Errorf("a service manager would misread %q; use a path without any of %s", text, special)
		}
	}
	if system == "windows" {
		return windows(k), nil
	}
	home, err := os.UserHomeDir()
	switch system {
	case "linux":
		return systemd(k, home), err
	case "darwin":
		return launchd(k, home), err
	}
	return Setup{}, fmt.Errorf("kith knows no service manager on %s; have yours run `kith up --service`", system)
}

// Changes lists what Install writes and runs.
func (s Setup) Changes() []string {
	var changes []string
	for _, f := range s.files {
		changes = append(changes, "write "+f.path)
	}
	for _, st := range s.install {
		changes = append(changes, "run "+strings.Join(st.argv, " "))
	}
	return changes
}

// Install sets kith up and starts it. It returns why links will not open, if they will not.
func (s Setup) Install(ctx context.Context) (warnings []string, err error) {
	for _, f := range s.files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(f.path), 0o700), atomic.WriteFile(f.path, strings.NewReader(f.text))); err != nil {
			return nil, err
		}
	}
	if s.Manager == "launchd" { // it refuses to load what is loaded
		_, _ = s.remove[0].run(ctx)
	}
	for _, st := range s.install {
		if _, err := st.run(ctx); err != nil && st.optional {
			warnings = append(warnings, "kith:// links will not open by themselves: "+err.Error())
		} else if err != nil {
			return warnings, errors.Join(fmt.Errorf("%w; without %s, any kith command still starts the daemon", err, s.Manager), s.Uninstall(ctx))
		}
	}
	return warnings, nil
}

// Uninstall stops the service, and removes all that Install made.
func (s Setup) Uninstall(ctx context.Context) (err error) {
	for _, st := range s.remove {
		_, _ = st.run(ctx) // it fails if there is nothing to undo
	}
	for _, f := range s.files {
		if failed := os.Remove(f.path); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	for _, dir := range s.made {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// Status is how the service stands.
type Status struct {
	Manager   string `json:"manager"`
	Installed bool   `json:"installed"`
	// Current is set if it starts this program, with these settings.
	Current bool `json:"current"`
	// Running is set if the manager runs the daemon now. Windows only starts it.
	Running bool `json:"running"`
}

// Status asks the manager only about a service that is installed.
func (s Setup) Status(ctx context.Context) Status {
	st := Status{Manager: s.Manager}
	if len(s.files) == 0 {
		said, err := s.registered.run(ctx)
		st.Installed, st.Current = err == nil, strings.Contains(said, s.program)
		return st
	}
	text, err := os.ReadFile(s.files[0].path)
	if st.Installed, st.Current = err == nil, string(text) == s.files[0].text; st.Installed {
		said, err := s.active.run(ctx)
		st.Running = err == nil && (s.Manager != "launchd" || strings.Contains(said, "state = running"))
	}
	return st
}

func (st step) run(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	said, err := exec.CommandContext(ctx, st.argv[0], st.argv[1:]...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("`%s` failed (%w) %.300s", strings.Join(st.argv, " "), err, strings.TrimSpace(string(said)))
	}
	return string(said), nil
}
