package ontology

// A Sight is how much of an item a viewer may see. Each includes those before it.
type Sight uint8

const (
	// Hidden items are not there at all.
	Hidden Sight = iota
	// Stub is the id and the state, and no string that the author chose.
	Stub
	// Whole is everything, when asked for by id.
	Whole
	// Recallable items may also be found by recall.
	Recallable
)

// A Viewer is a person or one of their agents, at one moment.
type Viewer struct {
	// Agent is the agent's name. It is empty for the person.
	Agent string
	Now   int64
	// Granted reports whether the viewer may read a pack.
	Granted func(PackID) bool
	// OpenClaims reports whether a pack shows claims to all of the person's agents.
	OpenClaims func(PackID) bool
	// Blocked reports whether the person has blocked an author in a pack.
	Blocked func(PackID, PersonID) bool
}

// Sees decides how much of an item the viewer may see. Every read goes through it.
func (v *Viewer) Sees(s *Standing) Sight {
	if s.Tier == 0 || !v.Granted(s.Pack) {
		return Hidden
	}
	person := v.Agent == ""
	if !person && !s.Tier.Reviewed() && !v.seesUnreviewed(s) {
		return Hidden
	}
	state, blocked := s.StateAt(v.Now), v.Blocked(s.Pack, s.Author)
	switch {
	case s.Missing, state == Forgotten:
		return Stub
	case !person && (!s.Admitted || blocked || state == Void || state == Retracted):
		return Stub
	case state != Active || blocked || s.Tier == Data:
		return Whole
	default:
		return Recallable
	}
}

func (v *Viewer) seesUnreviewed(s *Standing) bool {
	if s.Agent == v.Agent {
		return true
	}
	if s.Tier == Claim {
		return s.Kind.Working() || v.OpenClaims(s.Pack)
	}
	return s.Agent == "" // the person imported it
}

// Awaits reports whether the item is in the person's inbox, as far as the
// viewer can tell.
func (v *Viewer) Awaits(s *Standing) bool {
	return s.Waiting && v.Sees(s) > Hidden && !v.Blocked(s.Pack, s.Author) &&
		(s.State != Quarantined || s.StateAt(v.Now) != Expired)
}

// Best returns the standing through which the viewer sees most of an item, or
// nil if it is hidden.
func (v *Viewer) Best(standings []Standing) (*Standing, Sight) {
	var best *Standing
	most := Hidden
	for i := range standings {
		s := &standings[i]
		if sight := v.Sees(s); sight > most || sight == most && best != nil && compareStandings(s, best) > 0 {
			best, most = s, sight
		}
	}
	return best, most
}
