package graph

import (
	"slices"
	"strings"
)

// Spellings returns other names that may well mean the same entity: with other
// signs between the words, and with or without "the" and "service".
func Spellings(name string) (others []string) {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == '-' || r == '_' })
	if len(words) > 1 && words[0] == "the" {
		words = words[1:]
	}
	if len(words) > 1 && words[len(words)-1] == "service" {
		words = words[:len(words)-1]
	}
	for _, form := range [][]string{words, slices.Concat(words, []string{"service"})} {
		for _, between := range []string{" ", "-", "_", ""} {
			other := strings.Join(form, between)
			others = append(others, other, "the "+other)
		}
	}
	slices.Sort(others)
	return slices.DeleteFunc(slices.Compact(others), func(other string) bool { return other == name || other == "" })
}
