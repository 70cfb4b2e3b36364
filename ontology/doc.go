// Package ontology holds kith's words as types, and the rules about them as
// pure functions. It does no I/O, and knows nothing of keys, logs or peers.
//
// An [Item] is one immutable memory. An [Act] is what a ledger entry does to
// some items, and each item's [Record] collects those acts as events.
// [Record.Standings] folds the events, in any order, into the item's tier and
// state in each pack. [Viewer.Sees] then decides who may see it.
package ontology
