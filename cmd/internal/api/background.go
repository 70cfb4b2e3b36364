package api

import (
	"os"
	"os/exec"

	"kith/node"
)

// Background runs this program again, to outlive the present process. What it
// prints goes to the daemon's log.
func Background(home node.Home, args ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, args...)
	cmd.SysProcAttr = detached
	log, err := os.OpenFile(home.RunFile(logFile), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stderr = log
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
