package datalog

import (
	"context"
	"strings"

	"codeberg.org/TauCeti/mangle-go/ast"
	"codeberg.org/TauCeti/mangle-go/unionfind"
)

// MaxSteps bounds one derivation as it is shown.
const MaxSteps = 200

// A Step is one line of a derivation. Those that follow it, one deeper, are its premises.
type Step struct {
	Fact
	Depth int
	// Rule is nil for a fact of the base.
	Rule *Clause
	// Absent is set if the premise is that there is no such fact.
	Absent bool
}

type firing struct {
	rule     ast.Clause
	solution unionfind.UnionFind
}

// firings keeps the first way in which each fact was derived, which cannot rest on the fact itself.
type firings map[string]firing

func (f firings) RuleFired(rule ast.Clause, head ast.Atom, solution unionfind.UnionFind, _ []ast.Atom) {
	if strings.HasPrefix(head.Predicate.Symbol, "?") {
		return
	}
	key := head.String()
	if _, known := f[key]; !known {
		f[key] = firing{rule, solution}
	}
}

func (firings) LetEmit(ast.Clause, ast.Atom, ast.ConstSubstList, ast.Atom)        {}
func (firings) DoEmit(ast.Clause, ast.Atom, []ast.Constant, []ast.Atom, ast.Atom) {}

// Explain yields a derivation of each fact that matches a pattern, until told to stop.
func (p *Program) Explain(ctx context.Context, limits Limits, name string, pattern []Value, yield func([]Step) bool) error {
	return p.within(ctx, limits, func(r *run) {
		d, fired := demandOf(name, pattern), firings{}
		s := r.evaluate(d, [][]Value{pattern}, fired)
		origins, pl := map[string]*Clause{}, p.plans[d]
		for i, rule := range pl.info.Rules {
			origins[rule.String()] = pl.origins[i]
		}
		for fact := range s.matching(d.answers(constants(pattern))) {
			if !yield(fired.trace(nil, origins, fact, 0)) {
				return
			}
		}
	})
}

func (f firings) trace(steps []Step, origins map[string]*Clause, fact ast.Atom, depth int) []Step {
	if len(steps) >= MaxSteps {
		return steps
	}
	how, derived := f[fact.String()]
	step := Step{Fact: Fact{plain(fact.Predicate.Symbol), values(fact.Args)}, Depth: depth}
	if derived {
		step.Rule = origins[how.rule.String()]
	}
	if steps = append(steps, step); step.Rule == nil {
		return steps
	}
	for _, t := range how.rule.Premises[1:] {
		atom, ok := atomOf(t)
		if !ok {
			continue
		}
		atom = atom.ApplySubst(how.solution).(ast.Atom)
		if _, absent := t.(ast.NegAtom); absent {
			steps = append(steps, Step{Fact: Fact{plain(atom.Predicate.Symbol), values(atom.Args)}, Depth: depth + 1, Absent: true})
		} else {
			steps = f.trace(steps, origins, atom, depth+1)
		}
	}
	return steps
}
