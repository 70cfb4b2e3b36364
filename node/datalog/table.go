package datalog

import "codeberg.org/TauCeti/mangle-go/ast"

// A table is a set of facts, with an index for each set of arguments that it was searched by.
type table struct {
	facts   []ast.Atom
	indexes map[uint64]map[uint64][]int32
}

func hash(args []ast.BaseTerm, places uint64) (h uint64) {
	for i, arg := range args {
		if places&(1<<i) != 0 {
			h = (h ^ h>>29 ^ arg.Hash()) * 0x9e3779b97f4a7c15
		}
	}
	return h
}

func (t *table) index(places uint64) map[uint64][]int32 {
	if t.indexes == nil {
		t.indexes = map[uint64]map[uint64][]int32{}
	}
	index := t.indexes[places]
	if index == nil {
		index = map[uint64][]int32{}
		for n, fact := range t.facts {
			h := hash(fact.Args, places)
			index[h] = append(index[h], int32(n))
		}
		t.indexes[places] = index
	}
	return index
}

// each yields the facts that have the pattern's constants.
func (t *table) each(pattern []ast.BaseTerm, yield func(ast.Atom) bool) {
	var places uint64
	for i, arg := range pattern {
		if _, ok := arg.(ast.Constant); ok {
			places |= 1 << i
		}
	}
candidates:
	for _, n := range t.index(places)[hash(pattern, places)] {
		for i, arg := range pattern {
			if places&(1<<i) != 0 && !arg.Equals(t.facts[n].Args[i]) {
				continue candidates
			}
		}
		if !yield(t.facts[n]) {
			return
		}
	}
}

func (t *table) add(fact ast.Atom) bool {
	fresh := true
	if t.each(fact.Args, func(ast.Atom) bool { fresh = false; return false }); !fresh {
		return false
	}
	for places, index := range t.indexes {
		h := hash(fact.Args, places)
		index[h] = append(index[h], int32(len(t.facts)))
	}
	t.facts = append(t.facts, fact)
	return true
}
