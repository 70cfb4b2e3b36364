package datalog

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"codeberg.org/TauCeti/mangle-go/ast"
	"codeberg.org/TauCeti/mangle-go/engine"
	"codeberg.org/TauCeti/mangle-go/factstore"
)

// A run is one evaluation, with those that its negations start.
type run struct {
	*Program
	ctx     context.Context
	limits  Limits
	derived int
}

// A stop ends a run by a panic, since the engine drops the errors of its store.
type stop struct{ error }

func must(err error) {
	if err != nil {
		panic(stop{err})
	}
}

func (p *Program) within(ctx context.Context, limits Limits, f func(*run)) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, fmt.Errorf("it ran past the limit of %v; %w", limits.Time, ErrLimit))
	defer cancel()
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stop:
			err = r.error
		default:
			err = fmt.Errorf("the engine failed on it: %v", r)
		}
	}()
	f(&run{Program: p, ctx: ctx, limits: limits})
	return nil
}

func (r *run) step() {
	if r.ctx.Err() != nil {
		must(context.Cause(r.ctx))
	}
}

func (r *run) tooMany() error {
	return fmt.Errorf("it ran past the limit of %d facts; %w", r.limits.Facts, ErrLimit)
}

// read yields the facts of the base that match a pattern.
func (r *run) read(name string, pattern []Value, yield func([]Value) bool) {
	if facts := r.base[name].Facts; facts != nil {
		must(facts(pattern, func(fact ...Value) bool {
			r.step()
			return !(Fact{Values: fact}).matches(pattern) || yield(fact)
		}))
	}
}

func (r *run) solve(name string, patterns [][]Value, yield func([]Value) bool) {
	if len(patterns) == 0 || r.stream(name, yield) {
		return
	}
	d := demandOf(name, patterns[0])
	s := r.evaluate(d, patterns, nil)
	for _, pattern := range patterns {
		for fact := range s.matching(d.answers(constants(pattern))) {
			if !yield(values(fact.Args)) {
				return
			}
		}
	}
}

// stream answers a question that only lists one predicate of the base, and so
// can stop early, however many facts there are. It reports whether it did.
func (r *run) stream(name string, yield func([]Value) bool) bool {
	if name != Goal || len(r.rules[Goal][0].ast.Premises) != 1 {
		return false
	}
	goal := r.rules[Goal][0].ast
	atom, ok := goal.Premises[0].(ast.Atom)
	if _, inBase := r.base[atom.Predicate.Symbol]; !ok || !inBase || r.rules[atom.Predicate.Symbol] != nil || len(variables(atom)) != len(goal.Head.Args) {
		return false
	}
	_, err := r.Reads(Goal, make([]Value, len(goal.Head.Args)))
	must(err)
	pattern, seen := values(atom.Args), &table{}
	r.read(atom.Predicate.Symbol, pattern, func(fact []Value) bool {
		var row []Value
		for i, v := range fact {
			if pattern[i] == nil {
				row = append(row, v)
			}
		}
		return !seen.add(ast.Atom{Args: constants(row)}) || yield(row)
	})
	return true
}

func (r *run) evaluate(d demand, patterns [][]Value, recorder engine.DerivationRecorder) *store {
	pl, err := r.plan(d)
	must(err)
	s := &store{run: r, tables: map[string]*table{}}
	for _, pattern := range patterns {
		s.Add(d.asked(constants(pattern)))
	}
	_, err = engine.EvalStratifiedProgramWithStats(&pl.info, pl.strata, pl.stratum, s,
		engine.WithCreatedFactLimit(r.limits.Facts), engine.WithDerivationRecorder(recorder), engine.WithDeterministicOrder())
	if err != nil && strings.HasPrefix(err.Error(), "fact size limit") {
		err = r.tooMany()
	} else if err != nil {
		err = fmt.Errorf("%w; only numbers can be ordered and added", err)
	}
	must(err)
	return s
}

// A store is the engine's view of the base, and of what it has derived.
type store struct {
	*run
	tables map[string]*table
	size   int
}

func (s *store) matching(query ast.Atom) func(func(ast.Atom) bool) {
	return func(yield func(ast.Atom) bool) {
		if t := s.tables[query.Predicate.Symbol]; t != nil {
			t.each(query.Args, yield)
		}
	}
}

func (s *store) GetFacts(query ast.Atom, visit func(ast.Atom) error) (err error) {
	s.step()
	name, n := query.Predicate.Symbol, 0
	give := func(fact []Value) bool {
		if n++; n > s.limits.Facts {
			must(s.tooMany())
		}
		args := slices.Clone(query.Args)
		for i, arg := range args {
			if _, free := arg.(ast.Variable); free {
				args[i] = constant(fact[i])
			}
		}
		err = visit(ast.Atom{Predicate: query.Predicate, Args: args})
		return err == nil
	}

	if _, inBase := s.base[name]; inBase && s.rules[name] == nil {
		s.read(name, values(query.Args), give)
	} else if stated, ok := strings.CutPrefix(name, statedMark); ok {
		s.read(stated, values(query.Args), give)
	} else if s.rules[name] != nil { // only a negated one keeps its name
		s.solve(name, [][]Value{values(query.Args)}, give)
	} else {
		for fact := range s.matching(query) {
			if s.step(); err == nil {
				err = visit(fact)
			}
		}
	}
	return err
}

func (s *store) Add(fact ast.Atom) bool {
	t := s.tables[fact.Predicate.Symbol]
	if t == nil {
		t = &table{}
		s.tables[fact.Predicate.Symbol] = t
	}
	if s.step(); !t.add(fact) {
		return false
	}
	if s.size, s.derived = s.size+1, s.derived+1; s.derived > s.limits.Facts {
		must(s.tooMany())
	}
	return true
}

func (s *store) Contains(fact ast.Atom) bool {
	s.step()
	for range s.matching(fact) {
		return true
	}
	return false
}

func (s *store) EstimateFactCount() int { return s.size }

// The engine calls neither of these on the store that it is given.
func (s *store) ListPredicates() []ast.PredicateSym { return nil }
func (s *store) Merge(factstore.ReadOnlyFactStore)  {}
