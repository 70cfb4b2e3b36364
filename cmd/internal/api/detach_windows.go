package api

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const shortTempDir = ""

// detached keeps a closing terminal, or an agent's Ctrl-C, from reaching the daemon.
var detached = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.DETACHED_PROCESS}

const canReexec = false

// Reexec does nothing, as no process can become another here. The newer program starts the daemon.
func Reexec() error { return nil }
