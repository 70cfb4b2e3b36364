package mcp

import "os"

func stdin() *os.File { return os.Stdin }
