package ontology

import (
	"errors"
	"fmt"
)

// An Action is the kind of a ledger entry that names items.
type Action string

// The actions, by the logs that they are written to.
const (
	// In a pack's own logs.
	Promote Action = "promote"
	Retract Action = "retract"

	// In the personal pack's logs, so that a person's devices agree.
	Assert   Action = "claim"
	Withdraw Action = "withdraw"
	Admit    Action = "admit"
	Reject   Action = "reject"
	Reopen   Action = "reopen"
	Forget   Action = "forget"

	// In the local logs. Withdraw may stand there too.
	Capture Action = "capture"

	// Never an entry: what an entry means to the items that it replaces, and
	// to the note that gives its reason.
	Supersede Action = "supersede"
	Explain   Action = "explain"
)

// BelongsIn reports whether the action means anything in the given logs, on a
// device of me's. So no peer can write an admission for me.
func (a Action) BelongsIn(log PackID, me PersonID) bool {
	switch a {
	case Promote, Retract, Endorse, Dispute:
		return log != Local(me)
	case Doubt, Merge, Fade, Keep, Feedback:
		return log == Personal(me)
	case Assert, Admit, Reject, Reopen, Forget:
		return log == Personal(me)
	case Withdraw:
		return log == Personal(me) || log == Local(me)
	case Capture:
		return log == Local(me)
	default:
		return false
	}
}

// Via says how a person's presence was shown. It is empty for an agent.
type Via string

// The ways to show it. ViaRule is a person's standing rule, acting alone.
const (
	ViaTerminal Via = "terminal"
	ViaPage     Via = "page"
	ViaToken    Via = "token"
	ViaRule     Via = "rule"
)

// The limits of one act.
const (
	MaxTargets  = 1024
	MaxReplaces = 64 // items that one item supersedes
)

// A Target is one item that an act names.
type Target struct {
	Item ID `cbor:"1,keyasint"`
	// After lists the entries about this item that the act answers: the
	// promotions that an admission accepts, and the decisions that it overrides.
	After []Hash `cbor:"2,keyasint,omitempty"`
	// Replaces lists the items that this one supersedes.
	Replaces []ID `cbor:"3,keyasint,omitempty"`
	// Other is the other side of a doubt or a merge.
	Other ID `cbor:"4,keyasint,omitzero"`
	// Share is how much of a verdict falls on this item, in percent.
	Share uint8 `cbor:"5,keyasint,omitempty"`
}

// An Act is the payload of an entry that names items. It holds no prose.
type Act struct {
	Targets []Target `cbor:"1,keyasint"`
	// Pack is the pack that a personal or local entry is about.
	Pack    PackID `cbor:"2,keyasint,omitzero"`
	Tier    Tier   `cbor:"3,keyasint,omitempty"`
	Expires int64  `cbor:"4,keyasint,omitempty"`
	Via     Via    `cbor:"5,keyasint,omitempty"`
	// Agent is the agent that acted, in a personal or local entry.
	Agent string `cbor:"6,keyasint,omitempty"`
	// Note is the id of the body that gives the reason.
	Note  ID   `cbor:"7,keyasint,omitzero"`
	Erase bool `cbor:"8,keyasint,omitempty"`

	Cause   Cause   `cbor:"9,keyasint,omitempty"`
	Verdict Verdict `cbor:"10,keyasint,omitempty"`
}

// Check reports why the act is not a legal move.
func (a *Act) Check(action Action) error {
	if len(a.Targets) == 0 || len(a.Targets) > MaxTargets {
		return fmt.Errorf("an entry names 1 to %d items, not %d", MaxTargets, len(a.Targets))
	}
	for _, t := range a.Targets {
		if len(t.Replaces) > MaxReplaces {
			return fmt.Errorf("an item may supersede %d others, not %d", MaxReplaces, len(t.Replaces))
		}
	}
	switch a.Via {
	case "", ViaTerminal, ViaPage, ViaToken, ViaRule, ViaDream:
	default:
		return errors.New("the entry does not say how a person confirmed it")
	}
	shared := action == Promote || action == Retract || action.Opinion()
	switch {
	case shared && (a.Agent != "" || !a.Pack.IsZero() || a.Via == "" || a.Via == ViaDream):
		return fmt.Errorf("only a person may %s, and only in the entry's own pack", action)
	case action == Promote && !a.Tier.Reviewed(),
		(action.Opinion() || action.Tends()) && a.Tier != 0,
		action == Assert && a.Tier != Claim,
		action == Capture && a.Tier != Data && a.Tier != Information:
		return fmt.Errorf("a %s entry cannot make %s", action, a.Tier)
	case a.Tier == Wisdom && a.Expires != 0:
		return errors.New("wisdom does not expire")
	}
	return nil
}
