//go:build !linux && !darwin

package confine

import (
	"context"
	"fmt"
	"runtime"
)

// Run refuses: there is no sandbox to use on this system.
func Run(context.Context, Policy, Command) (int, error) {
	return 0, fmt.Errorf("%w: kith has no sandbox for %s; use Linux (WSL 2 will do) or macOS", ErrUnavailable, runtime.GOOS)
}
