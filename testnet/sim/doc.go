// Package sim tests kith's promises on random histories. Each history is made
// from one seed, and runs the real ledger, trust, replica, people and sandbox
// code on in-memory disks. The network, the clocks and the users are simulated:
// messages are lost, repeated and reordered, devices crash, are copied and are
// cut off, and some members cheat.
//
// What may and must happen is worked out apart from that code, from a record
// of who did what, and what they had received by then.
//
//	go test ./testnet/sim -histories 10000
//	go test ./testnet/sim -seed 4711 -v      # tells one history, step by step
//	go test ./testnet/sim -planted           # checks that known bugs are caught
package sim
