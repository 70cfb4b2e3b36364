package sandbox

import (
	"maps"
	"slices"
	"strings"
)

// Access is what an agent may do in a pack. Each level includes those before it.
type Access int

// The levels of access.
const (
	NoAccess Access = iota
	Read
	Write
)

var accessNames = []string{"none", "read", "write"}

func (a Access) String() string { return accessNames[a] }

// OtherPacks stands in a [Grant] for every pack that it does not name.
const OtherPacks = "*"

// A Grant is one agent's access, by pack id. The empty grant allows everything.
type Grant map[string]Access

// In returns the access to a pack.
func (g Grant) In(pack string) Access {
	for _, key := range []string{pack, OtherPacks} {
		if a, ok := g[key]; ok {
			return a
		}
	}
	return Write
}

func (g Grant) String() string {
	var parts []string
	for _, pack := range slices.Sorted(maps.Keys(g)) {
		parts = append(parts, pack+"="+g[pack].String())
	}
	return strings.Join(parts, " ")
}

// ParseGrant reads what [Grant.String] wrote. Of several grants, which devices
// made concurrently, it keeps what all allow. An unknown level allows nothing.
func ParseGrant(chosen ...string) Grant {
	all, merged := make([]Grant, len(chosen)), Grant{}
	for i, text := range chosen {
		all[i] = Grant{}
		for part := range strings.FieldsSeq(text) {
			pack, level, _ := strings.Cut(part, "=")
			all[i][pack], merged[pack] = Access(max(0, slices.Index(accessNames, level))), Write
		}
	}
	for pack := range merged {
		for _, g := range all {
			merged[pack] = min(merged[pack], g.In(pack))
		}
	}
	return merged
}
