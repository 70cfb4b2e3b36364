package api

import "kith/node"

// Examine is the daemon's part of `kith doctor`.
var Examine = define("doctor", node.Examine)
