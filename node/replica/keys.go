package replica

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"strings"

	"kith/ontology"
)

// The replica's keys, beside the ledger's own under /ledger. Entries and
// bodies are the truth, and the rest follows from them.
const (
	bodyPrefix   = "/body/"   // row number: the item's encoded body
	recordPrefix = "/record/" // row number: the item's events
	rowPrefix    = "/row/"    // row number: the item's id and standings
	keyPrefix    = "/key/"    // blinded key, item id
	packPrefix   = "/pack/"   // pack id
	changePrefix = "/change/" // pack id, number: where a membership entry is
	choicePrefix = "/choice/" // entry hash
)

// present is the value of a key that says all by being there.
var present = []byte{1}

func bodyKey(row int) string   { return numbered(bodyPrefix, row) }
func recordKey(row int) string { return numbered(recordPrefix, row) }
func rowKey(row int) string    { return numbered(rowPrefix, row) }

func numbered(prefix string, n int) string {
	return prefix + hex.EncodeToString(binary.BigEndian.AppendUint32(nil, uint32(n)))
}

func changesOf(pack ontology.PackID) string { return changePrefix + pack.String() + "/" }

func (v *View) itemsKeyed(key string) string {
	blinded := v.Identity.Blind("key", []byte(strings.ToLower(strings.TrimSpace(key))))
	return fmt.Sprintf("%s%x/", keyPrefix, blinded[:16])
}
