package node

import (
	"fmt"
	"time"

	"kith/ontology"
)

var viaWords = map[ontology.Via]string{
	ontology.ViaTerminal: ", at a terminal",
	ontology.ViaPage:     ", on the page",
	ontology.ViaToken:    ", with a token",
	ontology.ViaDream:    ", in a dream",
	ontology.ViaRule:     ", by a standing rule",
}

// Sentence tells the event in words. It holds names that peers chose, and not the reason.
func (e *Event) Sentence() string {
	who := e.By
	if e.Fingerprint != "" {
		who += " (" + e.Fingerprint[:8] + ")"
	}
	if e.Agent != "" {
		who = fmt.Sprintf("%s's agent %q", who, e.Agent)
	}
	if e.Via == ontology.ViaDream {
		who = "kith"
	}
	var did string
	switch e.Action {
	case ontology.Assert:
		did = "claimed it"
	case ontology.Capture:
		did = fmt.Sprintf("brought it into %s as %s", e.Pack, e.Tier)
	case ontology.Promote:
		did = fmt.Sprintf("promoted it to %s in %s", e.Tier, e.Pack)
		if !e.Expires.IsZero() {
			did += " until " + e.Expires.Local().Format(time.DateOnly)
		}
	case ontology.Admit:
		did = "admitted it"
	case ontology.Reject:
		did = "rejected it"
	case ontology.Reopen:
		did = "undid that, and put it back in the inbox"
	case ontology.Retract:
		did = "retracted it from " + e.Pack
	case ontology.Endorse:
		did = "endorsed it"
	case ontology.Dispute:
		did = "disputed it"
	case ontology.Withdraw:
		did = "withdrew it"
	case ontology.Doubt:
		did = "raised a doubt (" + string(e.Cause) + ")"
	case ontology.Keep:
		did = "let it stand"
	case ontology.Merge:
		did = "merged it into " + e.Successor[:8]
	case ontology.Fade:
		did = "let it fade, as nobody used it"
	case ontology.Forget:
		did = "forgot it"
	case ontology.Supersede:
		did = "replaced it with " + e.Successor[:8]
	default:
		did = "chose to " + string(e.Action) + " it"
	}
	sentence := who + " " + did + viaWords[e.Via] + "."
	if e.Void {
		sentence += " That is void: it came after a removal."
	}
	return sentence
}
