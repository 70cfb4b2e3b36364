package web

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"kith/cmd/internal/words"
	"kith/node"
	"kith/ontology"
)

// sentence words an error for the page.
func sentence(err error) string {
	s := words.Visible(err.Error())
	first, size := utf8.DecodeRuneInString(s)
	if !strings.HasPrefix(s, "kith") {
		s = string(unicode.ToUpper(first)) + s[size:]
	}
	return strings.TrimSuffix(s, ".") + "."
}

// grouped breaks a fingerprint up, for reading aloud.
func grouped(id string) string {
	var groups []string
	for ; len(id) > 4; id = id[4:] {
		groups = append(groups, id[:4])
	}
	return strings.Join(append(groups, id), " ")
}

func spaced(s string) string { return strings.ReplaceAll(s, "_", " ") }

// initial is the letter that stands for a name.
func initial(name string) string {
	for _, r := range name {
		if unicode.IsLetter(r) && !words.Hidden(r) {
			return string(unicode.ToUpper(r))
		}
	}
	return "?"
}

// hue picks a person's colour by their key, which they cannot choose as freely as a name.
func hue(fingerprint string) string {
	if fingerprint == "" {
		return "own"
	}
	return "hue" + strconv.Itoa(int(fingerprint[0]+fingerprint[1])%6)
}

// A label is one of an item's short strings. Field is its name in a finding.
type label struct{ Field, Value string }

// labels lists the rest of what an item's author chose, so that a reviewer sees all of it.
func labels(it node.Item) []label {
	if it.Kind == string(ontology.Fact) {
		it.Kind = ""
	}
	var list []label
	for _, l := range []label{
		{"kind", spaced(it.Kind)}, {"key", it.Key}, {"speaker", it.Speaker}, {"thread", it.Thread},
		{"ref", it.Ref}, {"source", it.Source}, {"place", it.Place},
	} {
		if l.Value != "" {
			list = append(list, l)
		}
	}
	for i, r := range it.Relations {
		list = append(list, label{ontology.RelationField(i), string(r)})
	}
	return list
}

// opening is as much of a text as a list shows.
func opening(s string) string {
	const most = 480 // bytes
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "…"
}

func others(members []node.Member) []node.Member {
	return slices.DeleteFunc(slices.Clone(members), func(m node.Member) bool { return m.You })
}
