package datalog

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var roomy = Limits{Time: time.Minute, Facts: 1000}

// edges returns a base with one predicate, and counts the facts that it gives out.
func edges(served *int, pairs ...[2]int64) Base {
	return Base{"edge": {Args: "ii", Open: true, Facts: func(pattern []Value, yield func(...Value) bool) error {
		for _, p := range pairs {
			if fact := []Value{p[0], p[1]}; (Fact{Values: fact}).matches(pattern) {
				if *served++; !yield(fact...) {
					break
				}
			}
		}
		return nil
	}}}
}

func ask(t *testing.T, base Base, limits Limits, source string) (rows []string, err error) {
	clauses, columns, err := Query(source)
	if err != nil {
		return nil, err
	}
	p, err := New(base, clauses...)
	if err != nil {
		return nil, err
	}
	err = p.Solve(t.Context(), limits, Goal, [][]Value{make([]Value, len(columns))}, func(row []Value) bool {
		rows = append(rows, fmt.Sprint(row))
		return true
	})
	slices.Sort(rows)
	return rows, err
}

func TestEveryWayToAskAgreesWithTheClosure(t *testing.T) {
	const n = 7
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var pairs [][2]int64
		var reach [n][n]bool
		for range 9 {
			a, b := rng.Int64N(n), rng.Int64N(n)
			pairs, reach[a][b] = append(pairs, [2]int64{a, b}), true
		}
		for k := range n {
			for i := range n * n {
				reach[i/n][i%n] = reach[i/n][i%n] || reach[i/n][k] && reach[k][i%n]
			}
		}
		questions := map[string]func(a, b int) (string, bool){
			"r(A, B)":           func(a, b int) (string, bool) { return fmt.Sprint([]int{a, b}), reach[a][b] },
			"r(2, B)":           func(_, b int) (string, bool) { return fmt.Sprint([]int{b}), reach[2][b] },
			"r(A, 3).":          func(a, _ int) (string, bool) { return fmt.Sprint([]int{a}), reach[a][3] },
			"r(A, A)":           func(a, _ int) (string, bool) { return fmt.Sprint([]int{a}), reach[a][a] },
			"A < B, r(A, B)":    func(a, b int) (string, bool) { return fmt.Sprint([]int{a, b}), reach[a][b] && a < b },
			"r(1, B), !r(B, 1)": func(_, b int) (string, bool) { return fmt.Sprint([]int{b}), reach[1][b] && !reach[b][1] },
			"!r(B, _), r(_, B)": func(a, b int) (string, bool) {
				return fmt.Sprint([]int{b}), reach[a][b] && !slices.Contains(reach[b][:], true)
			},
			"r(0, B), r(B, 4)\n#.": func(_, b int) (string, bool) { return fmt.Sprint([]int{b}), reach[0][b] && reach[b][4] },
		}
		for _, rules := range []string{
			"r(X, Y) :- edge(X, Y). r(X, Z) :- edge(X, Y), r(Y, Z).",
			"r(X, Y) :- edge(X, Y). r(X, Z) :- r(X, Y), r(Y, Z).",
			"r(X, Y) :- edge(X, Y). edge(X, Z) :- edge(X, Y), edge(Y, Z).",
		} {
			for question, holds := range questions {
				var want []string
				for i := range n * n {
					if row, ok := holds(i/n, i%n); ok {
						want = append(want, row)
					}
				}
				slices.Sort(want)
				if got, err := ask(t, edges(new(int), pairs...), roomy, rules+" "+question); err != nil || !slices.Equal(got, slices.Compact(want)) {
					t.Fatalf("seed %d: %s %s: got %v, %v; want %v", seed, rules, question, got, err, want)
				}
			}
		}
	}
}

func TestAQuestionReadsOnlyWhatItNeeds(t *testing.T) {
	var pairs [][2]int64
	for i := range int64(1000) {
		pairs = append(pairs, [2]int64{i, i + 1})
	}
	served := 0
	got, err := ask(t, edges(&served, pairs...), roomy, "r(X, Y) :- edge(X, Y). r(X, Z) :- edge(X, Y), r(Y, Z). r(997, B)")
	if err != nil || len(got) != 3 || served > 100 {
		t.Errorf("got %v, %v, from %d facts", got, err, served)
	}
}

func TestWhatRunsAwayIsStopped(t *testing.T) {
	const counts = "n(0). n(Y) :- n(X), Y = fn:plus(X, 1). n(X)"
	for want, limits := range map[string]Limits{"1000 facts": roomy, "1ms": {Time: time.Millisecond, Facts: 1 << 40}} {
		if _, err := ask(t, nil, limits, counts); !errors.Is(err, ErrLimit) || !strings.Contains(err.Error(), want) {
			t.Errorf("want the limit of %s, got %v", want, err)
		}
	}
	if _, err := ask(t, nil, roomy, "n(0). n(Y) :- n(X), X < 99, Y = fn:plus(X, 1). n(A), n(B), n(C), n(D)"); !errors.Is(err, ErrLimit) {
		t.Errorf("a cross product gave %v", err)
	}
}

func TestAnErrorNamesItsPlace(t *testing.T) {
	for source, want := range map[string]string{
		"edge(A, B":                       "line 1, column 10: it ends too soon",
		"p(1).\n  edge(A B)":              "line 2, column 10",
		"edge(A, \"open)":                 "line 1, column 9: cannot read",
		"edge(A, $)":                      "line 1, column 9: cannot read",
		"edge([[[1]]], B)":                "line 1, column 6",
		"p(p(p(p(p(1)))))":                "nest at most",
		"p(1).\nedges(A, B)":              "line 2: there is no predicate edges",
		"edge(A)":                         "takes 2 arguments, not 1",
		"p(X) :- edge(X, _).":             "ends with a question",
		"p(X, Y) :- edge(X, _). p(A, B)":  "nothing gives Y a value",
		"A < 3":                           "needs a value",
		"p(X) :- edge(X, _), !p(X). p(1)": "own negation",
		`edge(A, _), A < "x"`:             "only numbers",
		`X = fn:string:concat("a", "b")`:  "only functions",
		"A":                               "line 1, column 1",
		"":                                "from 1 to",
	} {
		if _, err := ask(t, edges(new(int), [2]int64{1, 2}), roomy, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", source, want, err)
		}
	}
}

func TestADerivationEndsInTheBase(t *testing.T) {
	clauses, _ := Rules("r(X, Y) :- edge(X, Y), !edge(Y, Y).\nr(X, Z) :- edge(X, Y), r(Y, Z).")
	p, err := New(edges(new(int), [2]int64{1, 2}, [2]int64{2, 1}, [2]int64{2, 3}), clauses...)
	var got []string
	err = errors.Join(err, p.Explain(t.Context(), roomy, "r", []Value{int64(1), int64(3)}, func(steps []Step) bool {
		for _, s := range steps {
			got = append(got, fmt.Sprint(s.Depth, " ", s.Fact, " ", s.Rule != nil, " ", s.Absent))
		}
		return true
	}))
	want := []string{"0 r(1, 3) true false", "1 edge(1, 2) false false", "1 r(2, 3) true false", "2 edge(2, 3) false false", "2 edge(3, 3) false true"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
