// Package skills keeps a folder of SKILL.md folders level with a list of
// skills. It touches only what it wrote, and knows nothing of packs or trust.
package skills

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"sync"
)

// The limits of the format.
const (
	maxName        = 64
	maxDescription = 1024
)

const (
	file = "SKILL.md"
	mark = "\n  written-by: kith skills\n"
)

// A Skill is a procedure. Any of its strings but ID may be a peer's.
type Skill struct {
	ID, Title, Description, Text string
}

// Name returns the title as the format wants a name: lower-case ASCII words between hyphens.
func (s *Skill) Name() string {
	words := strings.FieldsFunc(strings.ToLower(s.Title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := "kith"
	for _, w := range words {
		if len(name)+1+len(w) > maxName-9 { // room for an id
			break
		}
		name += "-" + w
	}
	return name
}

// runs matches what a client would run as it loads a skill: !`command`, and a fence that opens with "!".
var runs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("!`|(```|~~~)\\s*!") })

func (s *Skill) render(name, home string) []byte {
	description := []rune(strings.Join(strings.Fields(s.Description), " "))
	// A JSON string is a YAML string, so no text can add a field such as allowed-tools.
	quoted, _ := json.Marshal(inert(string(description[:min(len(description), maxDescription/2)])))
	return fmt.Appendf(nil, "---\nname: %s\ndescription: %s\nmetadata:%s  id: %q\n---\n\n%s\n", name, quoted, marked(home), s.ID, inert(s.Text))
}

// marked tells a node's skills from the person's own, and from those of another node.
func marked(home string) string { return fmt.Sprintf("%s  home: %q\n", mark, home) }

func inert(text string) string {
	for runs().MatchString(text) {
		text = runs().ReplaceAllStringFunc(text, func(m string) string {
			if m == "!`" {
				return "! `"
			}
			return strings.TrimSuffix(m, "!") + `\!`
		})
	}
	return text
}

// Write makes dir hold these skills of a home's, and none that it wrote earlier. It returns their names.
func Write(dir, home string, skills []Skill) (names []string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), ".")
	if err != nil {
		return nil, err
	}
	ours, taken := map[string][]byte{}, map[string]bool{}
	for _, e := range entries {
		held, _ := root.ReadFile(path.Join(e.Name(), file)) // what cannot be read is not ours
		if head, _, _ := bytes.Cut(held, []byte("\n---\n")); bytes.Contains(head, []byte(marked(home))) {
			ours[e.Name()] = held
		} else {
			taken[e.Name()] = true
		}
	}
	for _, s := range skills {
		name := s.Name()
		if taken[name] || name == "kith" {
			name += "-" + s.ID[:8]
		}
		if taken[name] {
			continue
		}
		taken[name], names = true, append(names, name)
		if text := s.render(name, home); !bytes.Equal(text, ours[name]) {
			err = errors.Join(err, root.MkdirAll(name, 0o700), root.WriteFile(path.Join(name, file), text, 0o600))
		}
		delete(ours, name)
	}
	for name := range ours {
		err = errors.Join(err, root.Remove(path.Join(name, file)))
		_ = root.Remove(name) // it stays if the person keeps other files there
	}
	return names, err
}
