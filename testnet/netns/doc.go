// Package netns tests the built program across NATs, partitions and slow links,
// in Linux network namespaces that have no route to anything else. It needs
// root, iproute2 and nftables:
//
//	go test ./testnet/netns -netns
package netns
