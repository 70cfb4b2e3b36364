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
	log, err := openLog(home)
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
