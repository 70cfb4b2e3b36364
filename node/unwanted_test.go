package node

import (
	"os"
	"path/filepath"
	"testing"
)

func TestNoEditOrNewNameBringsBackWhatWasTakenBack(t *testing.T) {
	const long = "The walrus affair cost us the whole northern contract"
	for name, c := range map[string]struct{ first, file, then, left string }{
		"a paragraph is added": {"Walrus affair\n\nWalrus again\n", "a.md", "Walrus affair\n\nWalrus again\n\nHeron plan\n", "a\n[…]\nHeron plan"},
		"a list grows":         {"- Walrus affair\n- Walrus again\n", "a.md", "- Heron plan\n- Walrus affair\n", "a\n- Heron plan\n[…]"},
		"a heading changes":    {"# One\nWalrus affair\n", "a.md", "# Uno\nWalrus affair\n# Two\nHeron plan\n", "a > Two\nHeron plan"},
		"the file is renamed":  {long + "\n\nOtter\n", "b.md", long + "\n\nHeron plan\n", "b\n[…]\nHeron plan"},
		"a short line recurs":  {long + "\n\nHeron plan\n", "b.md", "Heron plan\n", "b\nHeron plan"},
	} {
		for _, act := range []string{"retract", "forget", "erase"} {
			t.Run(name+"/"+act, func(t *testing.T) {
				r := newRig(t, "Ann")
				path := r.importText("a.md", c.first)
				id := do(r, person, Recall, RecallRequest{Query: "walrus"}).Results[0].ID
				if act == "retract" {
					do(r, person, Retract, RetractRequest{ID: id, Reason: "wrong"})
				} else {
					do(r, person, Forget, ForgetRequest{IDs: []string{id}, Reason: "private", Erase: act == "erase"})
				}
				r.must(os.Remove(path))
				r.importText(filepath.Join(filepath.Dir(path), c.file), c.then)
				if r.recalls(person, "walrus heron", c.left); act == "erase" {
					r.holdsNowhere("alrus affair")
				}
			})
		}
	}
}

func TestALineThatOnlyLeftItsFileMayComeBack(t *testing.T) {
	r := newRig(t, "Ann")
	path := r.importText("a.md", "Walrus affair\n")
	for _, text := range []string{"Heron plan", "Walrus affair\n\nHeron plan"} {
		r.importText(path, text)
		r.recalls(person, "walrus heron", "a\n"+text)
	}
}
