package ontology

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	me, alice, mallory = PersonID{1}, PersonID{2}, PersonID{3}
	team               = PackID{1}
	newer              = ID{9}
)

// event makes entry n, which answers the entries in after.
func event(n byte, by PersonID, action Action, after ...byte) Event {
	e := Event{Action: action, Entry: Hash{n}, Log: team, Pack: team, By: by, Via: ViaTerminal}
	for _, a := range after {
		e.After = append(e.After, Hash{a})
	}
	if action == Promote || action == Supersede {
		e.Tier = Knowledge
	}
	if action == Supersede {
		e.Successor = newer
	}
	return e
}

func with(e Event, change func(*Event)) Event {
	change(&e)
	return e
}

func record(author PersonID, events []Event) *Record {
	r := &Record{}
	r.Hold(&Item{Author: author})
	for _, e := range events {
		r.Add(e)
	}
	return r
}

func TestAnItemsStateFollowsFromItsEventsInAnyOrder(t *testing.T) {
	promoted, admitted := event(1, alice, Promote), event(2, me, Admit, 1)
	byRule := func(e *Event) { e.Via = ViaRule }
	asWisdom := with(event(3, alice, Promote, 1), func(e *Event) { e.Tier = Wisdom })
	for name, c := range map[string]struct {
		events    []Event
		successor []Event // of the item that a Supersede names
		state     State
		tier      Tier
		waiting   bool
	}{
		"a peer's item waits":                       {events: []Event{promoted}, state: Quarantined, waiting: true},
		"admission lets it in":                      {events: []Event{promoted, admitted}, state: Active},
		"an admission of another entry does not":    {events: []Event{promoted, event(2, me, Admit, 7)}, state: Quarantined, waiting: true},
		"a void admission does not":                 {events: []Event{promoted, with(admitted, func(e *Event) { e.Void = true })}, state: Quarantined, waiting: true},
		"of concurrent decisions the stricter wins": {events: []Event{promoted, admitted, event(3, me, Reject, 1)}, state: Rejected},
		"a later admission undoes a rejection":      {events: []Event{promoted, event(2, me, Reject, 1), event(3, me, Admit, 1, 2)}, state: Active},
		"a peer cannot undo a rejection":            {events: []Event{promoted, event(2, me, Reject, 1), event(3, alice, Promote, 1, 2)}, state: Rejected},
		"the author retracts":                       {events: []Event{promoted, admitted, event(3, alice, Retract)}, state: Retracted},
		"the owner retracts":                        {events: []Event{promoted, with(event(3, mallory, Retract), func(e *Event) { e.ByOwner = true })}, state: Retracted},
		"nobody else does":                          {events: []Event{promoted, admitted, event(3, mallory, Retract)}, state: Active},
		"retraction defeats a later promotion":      {events: []Event{promoted, event(2, alice, Retract), event(3, alice, Promote, 1, 2)}, state: Retracted},
		"a void promotion leaves recall":            {events: []Event{with(promoted, func(e *Event) { e.Void = true }), admitted}, state: Void},
		"forgetting beats everything":               {events: []Event{promoted, admitted, event(3, me, Forget)}, state: Forgotten},
		"a rule admits":                             {events: []Event{promoted, with(admitted, byRule)}, state: Active},
		"but not after a fork":                      {events: []Event{with(promoted, func(e *Event) { e.Forked = true }), with(admitted, byRule)}, state: Quarantined, waiting: true},
		"a higher tier waits for its own admission": {events: []Event{promoted, admitted, asWisdom}, state: Active, waiting: true},
		"and then holds":                            {events: []Event{promoted, admitted, asWisdom, event(4, me, Admit, 1, 2, 3)}, state: Active, tier: Wisdom},
		"a waiting successor changes nothing": {
			events: []Event{promoted, admitted, event(5, alice, Supersede)}, successor: []Event{event(5, alice, Promote)}, state: Active,
		},
		"an admitted successor supersedes, even once retracted": {
			events:    []Event{promoted, admitted, event(5, alice, Supersede)},
			successor: []Event{event(5, alice, Promote), with(event(6, me, Admit, 5), byRule), event(7, alice, Retract)}, state: Superseded,
		},
		"across authors a rule cannot supersede": {
			events:    []Event{promoted, admitted, event(5, mallory, Supersede)},
			successor: []Event{event(5, mallory, Promote), with(event(6, me, Admit, 5), byRule)}, state: Active,
		},
		"a claim never supersedes knowledge": {
			events:    []Event{promoted, admitted, with(event(5, me, Supersede), func(e *Event) { e.Tier = Claim })},
			successor: []Event{event(5, me, Assert)}, state: Active,
		},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 8 {
				random.Shuffle(len(c.events), func(i, j int) { c.events[i], c.events[j] = c.events[j], c.events[i] })
				got := record(alice, slices.Concat(c.events, c.events)).Standings(me, func(ID) *Record {
					return record(c.successor[0].By, c.successor)
				})
				if len(got) != 1 || got[0].State != c.state || got[0].Waiting != c.waiting || got[0].Tier != max(c.tier, Knowledge) {
					t.Fatalf("got %+v", got)
				}
			}
		})
	}
}

func TestNamingAnotherPersonsItemDoesNothing(t *testing.T) {
	claim := with(event(1, me, Assert), func(e *Event) { e.Log, e.Tier = Personal(me), Claim })
	r := record(me, []Event{claim, event(2, mallory, Promote), event(3, mallory, Explain)})
	if got := r.Standings(me, nil); len(got) != 1 || got[0].Tier != Claim || got[0].State != Active {
		t.Errorf("the claim became %+v", got)
	}
	if r.Carries(team, me) {
		t.Error("the claim's text would be served to the pack")
	}
}

func TestWhoSeesWhat(t *testing.T) {
	item := func(tier Tier, change func(*Standing)) Standing {
		s := Standing{Pack: team, Tier: tier, State: Active, Author: me, Admitted: true}
		change(&s)
		return s
	}
	by := func(agent string) func(*Standing) { return func(s *Standing) { s.Agent = agent } }
	peers := func(state State, admitted bool) func(*Standing) {
		return func(s *Standing) { s.Author, s.State, s.Admitted = alice, state, admitted }
	}
	for name, c := range map[string]struct {
		standing      Standing
		agent, person Sight
	}{
		"the agent's claim":       {item(Claim, by("coder")), Recallable, Recallable},
		"another agent's claim":   {item(Claim, by("other")), Hidden, Recallable},
		"the person's claim":      {item(Claim, by("")), Hidden, Recallable},
		"a claim in an open pack": {item(Claim, func(s *Standing) { s.Agent, s.Pack = "other", PackID{2} }), Recallable, Recallable},
		"another agent's task":    {item(Claim, func(s *Standing) { s.Agent, s.Kind = "other", Task }), Recallable, Recallable},
		"the person's import":     {item(Information, by("")), Recallable, Recallable},
		"another agent's import":  {item(Information, by("other")), Hidden, Recallable},
		"data":                    {item(Data, by("")), Whole, Whole},
		"a reason":                {item(0, by("")), Hidden, Hidden},
		"admitted knowledge":      {item(Knowledge, peers(Active, true)), Recallable, Recallable},
		"quarantined":             {item(Wisdom, peers(Quarantined, false)), Stub, Whole},
		"rejected":                {item(Knowledge, peers(Rejected, false)), Stub, Whole},
		"retracted":               {item(Knowledge, peers(Retracted, true)), Stub, Whole},
		"void":                    {item(Knowledge, peers(Void, true)), Stub, Whole},
		"superseded":              {item(Knowledge, peers(Superseded, true)), Whole, Whole},
		"superseded unadmitted":   {item(Knowledge, peers(Superseded, false)), Stub, Whole},
		"forgotten":               {item(Knowledge, peers(Forgotten, true)), Stub, Stub},
		"expired":                 {item(Knowledge, func(s *Standing) { s.Expires = 100 }), Whole, Whole},
		"about to expire":         {item(Knowledge, func(s *Standing) { s.Expires = 101 }), Recallable, Recallable},
		"a blocked author's":      {item(Knowledge, func(s *Standing) { s.Author = mallory }), Stub, Whole},
		"in a pack not granted":   {item(Knowledge, func(s *Standing) { s.Pack = PackID{3} }), Hidden, Hidden},
	} {
		for agent, want := range map[string]Sight{"coder": c.agent, "": c.person} {
			v := Viewer{
				Agent: agent, Now: 100,
				Granted:    func(p PackID) bool { return p != PackID{3} },
				OpenClaims: func(p PackID) bool { return p == PackID{2} },
				Blocked:    func(_ PackID, p PersonID) bool { return p == mallory },
			}
			if got := v.Sees(&c.standing); got != want {
				t.Errorf("%s, to agent %q: sight %d, want %d", name, agent, got, want)
			}
		}
	}
}

func TestAPeerCannotDecideForMe(t *testing.T) {
	for _, action := range []Action{Assert, Withdraw, Admit, Reject, Reopen, Forget, Capture, Doubt, Merge, Fade, Keep, Feedback, Supersede, Explain} {
		if action.BelongsIn(team, me) || action.BelongsIn(Personal(mallory), me) {
			t.Errorf("a peer's %s entry would count", action)
		}
	}
}
