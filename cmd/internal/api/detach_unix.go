//go:build unix

package api

import (
	"os"
	"syscall"
)

const shortTempDir = "/tmp"

// detached keeps a closing terminal, or an agent's Ctrl-C, from reaching the daemon.
var detached = &syscall.SysProcAttr{Setsid: true}

const canReexec = true

// Reexec makes this process the program that now stands at its path.
func Reexec() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return syscall.Exec(program, os.Args, os.Environ())
}
