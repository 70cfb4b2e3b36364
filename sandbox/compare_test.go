package sandbox

import "testing"

func TestRelate(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want Relation
	}{
		{"Signup emails fail because SES is in sandbox mode.", "SES is still in sandbox mode, because signup email fails", Agrees},
		{"We deploy on Tuesdays", "Deploys are on Tuesday.", Agrees},
		{"We deploy on Tuesdays", "We deploy on Thursdays", Contradicts},
		{"The API timeout is 30 seconds", "The API timeout is 60 seconds now", Contradicts},
		{"Retry failed payments", "Don't retry failed payments", Contradicts},
		{"Caching is enabled in staging", "Caching is disabled in staging", Contradicts},
		{"The staging database is Postgres", "The staging database is MySQL", Contradicts},
		{"Dana owns billing", "Dana owns search", Unrelated},
		{"The API timeout is 30 seconds", "The API timeout is not 60 seconds", Unrelated},
		{"Staging has 2 replicas", "Production has 12 replicas", Unrelated},
		{"Lunch is at noon", "The build is slow", Unrelated},
		{"...", "!!!", Unrelated},
	} {
		a, b := NewStatement(c.a), NewStatement(c.b)
		if a.Relate(b) != c.want || b.Relate(a) != c.want {
			t.Errorf("%q and %q: got %d, want %d", c.a, c.b, a.Relate(b), c.want)
		}
	}
}
