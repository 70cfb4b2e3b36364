//go:build unix

package api

import "syscall"

const shortTempDir = "/tmp"

// detached keeps a closing terminal, or an agent's Ctrl-C, from reaching the daemon.
var detached = &syscall.SysProcAttr{Setsid: true}
