// Package trust answers who is who, and who may do what: keys, certificates,
// sealing, invite links, and membership computed from ledger entries. It does
// no networking, and does not read items.
//
// A person is a root key, which exists only as a [Recovery] code. Each device
// has an [Identity], whose [Cert] leads to that key.
//
// Membership entries cite the ones before them, so they form a graph: a pack's
// [History]. An entry is accepted if its author had the right to write it in
// the part of that graph which it cites, and no later entry changes that. What
// later entries can change is whether it is void, which the [Roster] says. So
// all members end with the same entries and the same roster, in whatever order
// the entries came.
package trust
