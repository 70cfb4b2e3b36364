// Package datalog answers Datalog questions with the Mangle engine, within
// limits. Mangle derives every fact that its rules allow, so this package first
// rewrites them to derive only what a question needs.
//
// It knows nothing of items, nor of who asks: a [Base] gives it the facts.
package datalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"codeberg.org/TauCeti/mangle-go/analysis"
	"codeberg.org/TauCeti/mangle-go/ast"
)

// A Value is a string or an int64. In a pattern, nil stands for any value.
type Value = any

// A Predicate is a relation whose facts come from outside.
type Predicate struct {
	// Args has a letter for each argument: i if a value there is looked up in an
	// index, ! if a value must be there, and - for the rest.
	Args string
	// Open lets rules add facts to it.
	Open bool
	// Facts yields at least the facts that match the pattern, and stops when told to.
	Facts func(pattern []Value, yield func(...Value) bool) error
}

// A Base holds predicates by name.
type Base map[string]Predicate

// Limits stop an evaluation that runs away.
type Limits struct {
	Time time.Duration
	// Facts bounds both what is derived and the matches of one rule.
	Facts int
}

// ErrLimit is wrapped by the error of an evaluation that was stopped.
var ErrLimit = errors.New("name an item or an entity to narrow it")

// A Program is rules over a base. It is for one goroutine.
type Program struct {
	base  Base
	rules map[string][]Clause // by the name of their head
	plans map[demand]*plan
}

// New checks that the clauses fit the base and each other.
func New(base Base, clauses ...Clause) (*Program, error) {
	p := &Program{base: base, rules: map[string][]Clause{}, plans: map[demand]*plan{}}
	whole := analysis.Program{EdbPredicates: map[ast.PredicateSym]struct{}{}, IdbPredicates: map[ast.PredicateSym]struct{}{}}
	for _, c := range clauses {
		name := c.Head()
		if b, ok := base[name]; ok && !b.Open {
			return nil, c.errorf("%s is kith's own, and no rule can add to it; choose another name", name)
		}
		p.rules[name] = append(p.rules[name], c)
		whole.IdbPredicates[c.ast.Head.Predicate], whole.Rules = struct{}{}, append(whole.Rules, c.ast)
	}
	for _, c := range clauses {
		for _, atom := range append(c.atoms(), c.ast.Head) {
			if err := p.checkArity(c, atom.Predicate); err != nil {
				return nil, err
			}
			if p.rules[atom.Predicate.Symbol] == nil {
				whole.EdbPredicates[atom.Predicate] = struct{}{}
			}
		}
	}
	if _, _, err := analysis.Stratify(whole); err != nil {
		return nil, errors.New("a predicate depends on its own negation, which has no answer; break the circle")
	}
	return p, nil
}

func (p *Program) checkArity(c Clause, sym ast.PredicateSym) error {
	b, known := p.base[sym.Symbol]
	want := len(b.Args)
	if rules := p.rules[sym.Symbol]; !known && rules != nil {
		want, known = rules[0].ast.Head.Predicate.Arity, true
	}
	switch {
	case !known:
		return c.errorf("there is no predicate %s; `kith query --help` lists them", plain(sym.Symbol))
	case want != sym.Arity:
		return c.errorf("%s takes %d arguments, not %d", plain(sym.Symbol), want, sym.Arity)
	}
	return nil
}

// A Read is one way of looking into the base. In Given, b marks an argument
// that has a value by then, and f one that has not.
type Read struct{ Name, Given string }

// Reads returns the ways in which a question would look into the base, or why it cannot be asked.
func (p *Program) Reads(name string, pattern []Value) (reads []Read, err error) {
	pl, err := p.plan(demandOf(name, pattern))
	for i := 0; err == nil && i < len(pl.reads); i++ {
		reads = append(reads, Read{pl.reads[i].name, pl.reads[i].given})
	}
	return reads, err
}

// Solve yields the facts of a predicate that match any of the patterns, each
// once, until told to stop. The patterns have their values in the same places.
func (p *Program) Solve(ctx context.Context, limits Limits, name string, patterns [][]Value, yield func([]Value) bool) error {
	return p.within(ctx, limits, func(r *run) { r.solve(name, patterns, yield) })
}

// A Fact is a predicate's name and its values.
type Fact struct {
	Name   string
	Values []Value
}

// String returns the fact as a query would spell it.
func (f Fact) String() string {
	args := make([]string, len(f.Values))
	for i, v := range f.Values {
		switch v := v.(type) {
		case string:
			args[i] = strconv.Quote(v)
		case nil:
			args[i] = "_"
		default:
			args[i] = fmt.Sprint(v)
		}
	}
	return plain(f.Name) + "(" + strings.Join(args, ", ") + ")"
}

func (f Fact) matches(pattern []Value) bool {
	return slices.EqualFunc(f.Values, pattern, func(v, want Value) bool { return want == nil || v == want })
}

func constant(v Value) ast.BaseTerm {
	switch v := v.(type) {
	case string:
		return ast.String(v)
	case int64:
		return ast.Number(v)
	}
	return wildcard
}

func constants(values []Value) []ast.BaseTerm {
	terms := make([]ast.BaseTerm, len(values))
	for i, v := range values {
		terms[i] = constant(v)
	}
	return terms
}

func values(terms []ast.BaseTerm) []Value {
	list := make([]Value, len(terms))
	for i, t := range terms {
		if c, ok := t.(ast.Constant); ok && c.Type == ast.StringType {
			list[i] = c.Symbol
		} else if ok {
			list[i] = c.NumValue
		}
	}
	return list
}
