package connect

import (
	_ "embed"
	"path/filepath"
	"strings"
)

const (
	skillFile = "SKILL.md"
	skillMark = "written-by: kith connect"
)

//go:embed SKILL.md
var skill string

func (c Client) skillChange(k *Kith) Change {
	if c.skills == "" {
		return Change{}
	}
	what, want := "add the skill", strings.ReplaceAll(skill, "\r\n", "\n")
	if k == nil {
		what, want = "remove the skill", ""
	}
	return Change{Path: filepath.Join(c.skills, serverName, skillFile), What: what, edit: func(text string) (string, error) {
		if text != "" && !strings.Contains(text, skillMark) {
			return text, nil // the person's own
		}
		return want, nil
	}}
}
