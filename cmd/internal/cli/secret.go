package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// secret reads a variable, or else asks at the terminal with no echo. A secret
// is never an argument, which other users and the shell's history would see.
func (a *app) secret(what, variable string) (string, error) {
	if value := os.Getenv(variable); value != "" {
		return value, nil
	}
	if !a.terminal {
		return "", fmt.Errorf("this needs the %s; run it at a terminal, or set %s", what, variable)
	}
	return a.askHidden("Type the " + what + ": ")
}

func (a *app) askHidden(prompt string) (string, error) {
	fd := int(os.Stdin.Fd())
	// In raw mode Ctrl-C is a key, so echo always comes back on.
	before, err := term.MakeRaw(fd)
	if err != nil {
		return "", err
	}
	defer term.Restore(fd, before) //nolint:errcheck // the terminal has gone
	typed, err := term.NewTerminal(console{os.Stdin, os.Stderr}, "").ReadPassword(prompt)
	if err != nil {
		return "", errDeclined
	}
	return typed, nil
}

type console struct {
	io.Reader
	io.Writer
}

func (a *app) recoveryCode() (string, error) { return a.secret("recovery code", "KITH_RECOVERY_CODE") }
