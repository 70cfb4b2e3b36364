package api

import "kith/node"

// SQL is the use case of the SQL workspace.
var SQL = define("sql", node.SQL)
