package node

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"kith/node/datalog"
	"kith/node/graph"
	"kith/node/replica"
	"kith/ontology"
)

// ruleLimits bound the evaluation of rules over all items.
var ruleLimits = datalog.Limits{Time: 30 * time.Second, Facts: 1_000_000}

// restrictions returns the rules in force as a program over all that the
// person holds, or no program if none concludes the given predicate.
func (n *Node) restrictions(name string) (*facts, *datalog.Program, error) {
	all := n.session()
	rules, err := all.rules()
	if err != nil || !slices.ContainsFunc(rules, func(r *rule) bool { return r.mayConclude(name) }) {
		return nil, nil, err
	}
	for _, r := range rules {
		if r.err != nil {
			return nil, nil, r.err // it may be the one that tags
		}
	}
	f := all.facts(true)
	program, err := f.program(rules)
	return f, program, err
}

func (r *rule) mayConclude(name string) bool {
	return r.err != nil && strings.Contains(r.text, name) || slices.ContainsFunc(r.clauses, func(c datalog.Clause) bool { return c.Head() == name })
}

// checkRestrictions refuses promotions of which a rule keeps one from its pack.
func (s *Session) checkRestrictions(ctx context.Context, planned []promotion) error {
	f, program, err := s.restrictions(graph.KeepFromPack)
	var kept []datalog.Value
	asked := map[string]*promotion{}
	if program != nil && err == nil {
		var patterns []pattern
		f.drafts = map[string]*subject{}
		for i := range planned {
			p := &planned[i]
			if from := f.byID(anyVisible, p.from.ID); p.restated != nil && from != nil {
				from.name, from.draft = p.restated.ID.Short(), p.item
				f.drafts[from.name] = from
			}
			for _, id := range slices.Compact([]string{p.from.ID.Short(), p.target.Item.Short()}) {
				asked[id] = p
				for _, name := range s.packNames(p.pack) {
					patterns = append(patterns, pattern{id, name})
				}
			}
		}
		err = program.Solve(ctx, ruleLimits, graph.KeepFromPack, patterns, func(fact []datalog.Value) bool { kept = fact; return false })
	}
	if err != nil {
		return fmt.Errorf("nothing was promoted, since the rules that restrict promotion cannot be evaluated: %w; `kith rules` lists them", err)
	}
	if kept == nil {
		return nil
	}
	p, by := asked[kept[0].(string)], ""
	err = program.Explain(ctx, ruleLimits, graph.KeepFromPack, kept, func(steps []datalog.Step) bool { by = steps[0].Rule.Origin; return false })
	return cmp.Or(err, fmt.Errorf("rule %s keeps item %s out of %s; `kith why %[2]s` shows how", by, p.from.ID.Short(), s.view.PackName(p.pack.ID)))
}

// packNames returns the names by which a rule may know a pack: a member's own may differ from its creator's.
func (s *Session) packNames(pack *replica.Pack) []string {
	names := []string{s.view.PackName(pack.ID), pack.Roster().Name(), pack.ID.Short()}
	names = append(names, strings.ToLower(names[0]), strings.ToLower(names[1]))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

// A guard is what the rules keep from one agent. It never changes.
type guard struct {
	kept map[ontology.ID]bool
	// err is set if they could not be evaluated, which keeps everything from it.
	err error

	view    *replica.View
	rules   []*rule
	changes uint64
	at      time.Time
	// local is set if an item's fate rests only on itself and its evidence, so that new items change no old one's.
	local bool
}

var unguarded = &guard{}

// withheld reports whether a rule keeps an item from the caller.
func (s *Session) withheld(id ontology.ID) bool {
	g := s.guard()
	return g.err != nil || g.kept[id]
}

func (s *Session) guard() *guard {
	if s.isPerson() {
		return unguarded
	}
	if s.guardedAt != s.view {
		s.guardedAt, s.guarded = s.view, s.guardFor(s.viewer.Agent)
	}
	return s.guarded
}

const (
	// recheck is how long a guard holds that time, a pack's name or a busy moment may have decided.
	recheck = time.Minute
	// maxAdded is the most new items that are cheaper to ask about one by one.
	maxAdded  = 2000
	maxGuards = 64
)

func (n *Node) guardFor(agent string) *guard {
	rules, err := n.session().rules()
	if err == nil && !slices.ContainsFunc(rules, func(r *rule) bool { return r.mayConclude(graph.KeepFromAgent) }) {
		return unguarded
	}
	r := n.reasoner
	r.guarding.Lock()
	defer r.guarding.Unlock()
	// Read before the view is taken, so that a change in between outdates the result.
	g, old := &guard{rules: rules, changes: r.changes.Load(), view: n.replica.View(), at: n.now()}, r.guards[agent]
	if old != nil && (old.changes != g.changes || !slices.Equal(old.rules, rules) || !old.local && g.at.Sub(old.at) > recheck) {
		old = nil
	}
	if old != nil && (old.view == g.view || old.err != nil) {
		return old
	}
	if err = cmp.Or(err, g.evaluate(n, agent, old)); err != nil {
		// The cause may quote a rule that the agent cannot see.
		slog.Error("the rules that restrict agents cannot be evaluated; `kith rules` says why")
		g.local, g.err = false, PersonNeeded("mend a rule that restricts agents and cannot be evaluated, and until then you see nothing")
	}
	if len(r.guards) >= maxGuards {
		clear(r.guards)
	}
	r.guards[agent] = g
	return g
}

func (g *guard) evaluate(n *Node, agent string, old *guard) error {
	f, program, err := n.restrictions(graph.KeepFromAgent)
	if err != nil || program == nil {
		return err
	}
	reads, err := program.Reads(graph.KeepFromAgent, pattern{"", agent})
	if err != nil {
		return err
	}
	g.local = !slices.ContainsFunc(reads, func(r datalog.Read) bool { return !isLocal(r) })
	ids := []datalog.Value{nil}
	if old != nil && old.local && g.view.Len()-old.view.Len() <= maxAdded {
		g.kept, ids = old.kept, nil
		for i := old.view.Len(); i < g.view.Len(); i++ {
			row, _ := g.view.RowAt(i)
			ids = append(ids, row.ID.Short())
		}
	}
	var patterns []pattern
	for _, id := range ids {
		for _, name := range slices.Compact([]string{agent, strings.ToLower(agent)}) {
			patterns = append(patterns, pattern{id, name})
		}
	}
	added := map[ontology.ID]bool{}
	err = program.Solve(n.life, ruleLimits, graph.KeepFromAgent, patterns, func(fact []datalog.Value) bool {
		if it := f.named(anyVisible, fact[0]); it != nil {
			added[it.ID] = true
		}
		return true
	})
	if len(added) > 0 {
		maps.Copy(added, g.kept)
		g.kept = added
	}
	return err
}

func isLocal(r datalog.Read) bool {
	return r.Given[0] == 'b' && !slices.Contains([]string{graph.Relation, "alias", "state", "now", "shared", "pack"}, r.Name)
}
