// Package syncthing times kith's sync beside Syncthing's, on loopback, with the
// same items as one file each:
//
//	go test ./testnet/bench/syncthing -bench . -benchtime 1x -timeout 1h
package syncthing
