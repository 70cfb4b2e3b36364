package node

import "kith/node/replica"

// noteForTending keeps the keys by which memory is briefed, dreamt over and erased.
func noteForTending(tx *replica.Tx, item *replica.Settled) {
	fileUnderThread(tx, item)
}

func startTending(*Node) {}
