package replica

import (
	"fmt"
	"strings"

	"kith/ontology"
)

// The replica's keys, beside the ledger's own under /ledger. Entries and
// bodies are the truth, and the rest follows from them.
const (
	bodyPrefix   = "/body/"   // item id: its encoded body
	recordPrefix = "/record/" // item id: its row number and its events
	rowPrefix    = "/row/"    // row number: the item's id and standings
	keyPrefix    = "/key/"    // blinded key, item id
	packPrefix   = "/pack/"   // pack id
	changePrefix = "/change/" // pack id, number: where a membership entry is
	choicePrefix = "/choice/" // entry hash
)

// present is the value of a key that says all by being there.
var present = []byte{1}

func bodyKey(id ontology.ID) string   { return bodyPrefix + id.String() }
func recordKey(id ontology.ID) string { return recordPrefix + id.String() }
func rowKey(n int) string             { return fmt.Sprintf("%s%08x", rowPrefix, n) }

func changesOf(pack ontology.PackID) string { return changePrefix + pack.String() + "/" }

func (v *View) itemsKeyed(key string) string {
	blinded := v.Identity.Blind("key", []byte(strings.ToLower(strings.TrimSpace(key))))
	return fmt.Sprintf("%s%x/", keyPrefix, blinded[:16])
}
