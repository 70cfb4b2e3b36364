package datalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"codeberg.org/TauCeti/mangle-go/analysis"
	"codeberg.org/TauCeti/mangle-go/ast"
)

// statedMark before the name of an open predicate means its facts in the base.
const statedMark = "="

// maxPlanned bounds the rules that a question is rewritten to.
const maxPlanned = 4096

// A demand is a predicate as it is asked for. given has a b for each argument
// that has a value by then, and an f for each that has not.
type demand struct{ name, given string }

func demandOf(name string, pattern []Value) demand {
	given := []byte(strings.Repeat("f", len(pattern)))
	for i, v := range pattern {
		if v != nil {
			given[i] = 'b'
		}
	}
	return demand{name, string(given)}
}

// answers is the atom that holds the facts found for the demand.
func (d demand) answers(args []ast.BaseTerm) ast.Atom {
	return ast.NewAtom(d.name+"·"+d.given, args...)
}

// asked is the atom that holds the values for which it is made.
func (d demand) asked(args []ast.BaseTerm) ast.Atom {
	var given []ast.BaseTerm
	for i, arg := range args {
		if d.given[i] == 'b' {
			given = append(given, arg)
		}
	}
	return ast.NewAtom("?"+d.name+"·"+d.given, given...)
}

// A plan is the magic-set rewriting of a program for one demand: each rule
// fires only for values that something has asked for. A negated predicate keeps
// its name, and is solved apart, so the rewriting needs no strata of its own.
type plan struct {
	info    analysis.ProgramInfo
	strata  []analysis.Nodeset
	stratum map[ast.PredicateSym]int
	// origins holds the clause behind each of info.Rules, if there is one.
	origins []*Clause
	reads   []demand
	seen    map[demand]bool
}

func (p *Program) plan(d demand) (*plan, error) {
	if pl := p.plans[d]; pl != nil {
		return pl, nil
	}
	pl := &plan{seen: map[demand]bool{}, info: analysis.ProgramInfo{
		EdbPredicates: map[ast.PredicateSym]struct{}{}, IdbPredicates: map[ast.PredicateSym]struct{}{}, Decls: map[ast.PredicateSym]*ast.Decl{},
	}}
	if err := pl.meet(p, d); err != nil {
		return nil, err
	}
	for _, rule := range pl.info.Rules {
		for _, atom := range (Clause{ast: rule}).atoms() {
			if pl.info.Decls[atom.Predicate] == nil {
				pl.info.EdbPredicates[atom.Predicate] = struct{}{}
			}
		}
	}
	var err error
	pl.strata, pl.stratum, err = analysis.Stratify(analysis.Program{
		EdbPredicates: pl.info.EdbPredicates, IdbPredicates: pl.info.IdbPredicates, Rules: pl.info.Rules,
	})
	if err == nil {
		p.plans[d] = pl
	}
	return pl, err
}

func (pl *plan) add(origin *Clause, head ast.Atom, premises ...ast.Term) {
	decl := ast.NewSyntheticDeclFromSym(head.Predicate)
	pl.info.IdbPredicates[head.Predicate], pl.info.Decls[head.Predicate] = struct{}{}, &decl
	pl.info.Rules, pl.origins = append(pl.info.Rules, ast.NewClause(head, slices.Clone(premises))), append(pl.origins, origin)
}

// meet adds the rules that answer a demand.
func (pl *plan) meet(p *Program, d demand) error {
	if pl.seen[d] {
		return nil
	}
	if pl.seen[d] = true; len(pl.info.Rules) > maxPlanned {
		return errors.New("the rules are too many, or too tangled, to plan; use fewer")
	}
	if p.base[d.name].Facts != nil {
		args := make([]ast.BaseTerm, len(d.given))
		for i := range args {
			args[i] = ast.Variable{Symbol: fmt.Sprint("V", i)}
		}
		pl.add(nil, d.answers(args), d.asked(args), ast.NewAtom(statedMark+d.name, args...))
		pl.reads = append(pl.reads, d)
	}
	for i := range p.rules[d.name] {
		if err := pl.rewrite(p, d, &p.rules[d.name][i]); err != nil {
			return err
		}
	}
	return nil
}

// bound holds the variables that have a value at some point in a clause.
type bound map[ast.Variable]bool

func (b bound) has(t ast.Term) bool {
	return !slices.ContainsFunc(variables(t), func(v ast.Variable) bool { return !b[v] })
}

func (b bound) add(t ast.Term) {
	for _, v := range variables(t) {
		b[v] = v != wildcard
	}
}

func (b bound) demand(a ast.Atom) demand {
	pattern := make([]Value, len(a.Args))
	for i, arg := range a.Args {
		if b.has(arg) {
			pattern[i] = true
		}
	}
	return demandOf(a.Predicate.Symbol, pattern)
}

// rewrite puts a clause's premises in the order that looks cheapest, and makes
// each derived one ask for what it needs.
func (pl *plan) rewrite(p *Program, d demand, c *Clause) error {
	guard, known := d.asked(c.ast.Head.Args), bound{}
	known.add(guard)
	body, left := []ast.Term{guard}, slices.Clone(c.ast.Premises)
	for len(left) > 0 {
		best, most := -1, 0
		for i, t := range left {
			if score := p.promise(t, known); score > most {
				best, most = i, score
			}
		}
		if best < 0 {
			return c.errorf("%s needs a value that nothing gives it; write the value, or add a premise that finds it", describe(left[0]))
		}
		t := left[best]
		left = slices.Delete(left, best, best+1)
		if atom, ok := atomOf(t); ok {
			next := known.demand(atom)
			if _, positive := t.(ast.Atom); p.rules[next.name] == nil {
				pl.reads = append(pl.reads, next)
			} else if positive {
				if asked := next.asked(atom.Args); !asked.Equals(guard) {
					pl.add(nil, asked, body...)
				}
				if err := pl.meet(p, next); err != nil {
					return err
				}
				t = next.answers(atom.Args)
			}
		}
		known.add(t)
		body = append(body, t)
	}
	for _, v := range variables(c.ast.Head) {
		if !known[v] {
			return c.errorf("nothing gives %s a value; use it in a premise", v.Symbol)
		}
	}
	pl.add(c, d.answers(c.ast.Head.Args), body...)
	return nil
}

func describe(t ast.Term) string {
	if atom, ok := atomOf(t); ok {
		return plain(atom.Predicate.Symbol)
	}
	return "a comparison"
}

// promise guesses how much a premise narrows the search. It is 0 if the premise cannot be decided yet.
func (p *Program) promise(t ast.Term, known bound) int {
	const test = 1000
	if known.has(t) {
		return test
	}
	switch t := t.(type) {
	case ast.NegAtom:
		if !slices.ContainsFunc(variables(t), func(v ast.Variable) bool { return v != wildcard && !known[v] }) && p.scoreAtom(t.Atom, known) > 0 {
			return test
		}
	case ast.Eq:
		_, left := t.Left.(ast.Variable)
		_, right := t.Right.(ast.Variable)
		if left && known.has(t.Right) || right && known.has(t.Left) {
			return test
		}
	case ast.Atom:
		if !t.Predicate.IsBuiltin() {
			return p.scoreAtom(t, known)
		}
	}
	return 0
}

func (p *Program) scoreAtom(a ast.Atom, known bound) int {
	score, args := 1, p.base[a.Predicate.Symbol].Args
	for i, arg := range a.Args {
		_, joins := arg.(ast.Variable)
		switch {
		case !known.has(arg):
			if args != "" && args[i] == '!' {
				return 0
			}
		case args != "" && args[i] == '-':
			score++
		case joins:
			score += 8
		default:
			score += 4
		}
	}
	return score
}
