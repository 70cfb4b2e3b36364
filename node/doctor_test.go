package node

import (
	"slices"
	"testing"
	"time"
)

func TestDoctorSeesAClockThatIsBehindAMembers(t *testing.T) {
	team := newTeam(t, "Alice", "Bob")
	alice, bob := team[0], team[1]
	slow := func() bool {
		return slices.ContainsFunc(do(bob, person, Examine, struct{}{}), func(c Check) bool { return c.Name == "clock" && !c.OK })
	}
	alice.wait(time.Hour)
	alice.share("a fact", "")
	before := slow()
	if bob.pull(alice); before || !slow() {
		t.Errorf("before the entry came: %v; after: %v", before, slow())
	}
}
