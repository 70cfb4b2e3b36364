package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// clients lists where agent programs keep their settings, under the user's
// home. A client gets its own only, since settings can hold commands to run.
var clients = map[string][]string{
	"claude":   {".claude/", ".claude.json"},
	"codex":    {".codex/"},
	"gemini":   {".gemini/"},
	"cursor":   {".cursor/", ".config/cursor/"},
	"copilot":  {".copilot/"},
	"goose":    {".config/goose/", ".local/share/goose/", ".local/state/goose/"},
	"opencode": {".config/opencode/", ".local/share/opencode/", ".local/state/opencode/"},
}

// Settings returns the settings paths of the first of names that is a known
// client ("claude", or "claude-review"). It creates those that are missing,
// since a first sign-in would otherwise vanish with the sandbox.
func Settings(userHome string, names ...string) ([]string, error) {
	for _, name := range names {
		client, _, _ := strings.Cut(strings.ToLower(filepath.Base(name)), "-")
		paths := slices.Clone(clients[client])
		for i, rel := range paths {
			paths[i] = filepath.Join(userHome, rel)
			_, err := os.Lstat(paths[i])
			switch missing := errors.Is(err, fs.ErrNotExist); {
			case missing && strings.HasSuffix(rel, "/"):
				err = os.MkdirAll(paths[i], 0o700)
			case missing:
				err = os.WriteFile(paths[i], []byte("{}\n"), 0o600)
			}
			if err != nil {
				return nil, err
			}
		}
		if paths != nil {
			return paths, nil
		}
	}
	return nil, nil
}
