package api

import "kith/node"

// Eval measures recall on the caller's own questions.
var Eval = define("eval", node.Eval)
