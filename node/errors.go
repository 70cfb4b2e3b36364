package node

import "fmt"

// A Fault is a sort of error that a caller may treat apart from the rest.
type Fault string

// The faults. They cross the daemon's socket.
const (
	// Usage is a request that can never be right.
	Usage Fault = "usage"
	// NeedsPerson is an act that an agent asked for.
	NeedsPerson Fault = "needs_person"
	// NotFound is also what a hidden item or pack gives.
	NotFound Fault = "not_found"
	// Stale is a decision about an item that has changed since it was shown.
	Stale Fault = "stale"
)

// An Error names a cause and the next step.
type Error struct {
	Fault   Fault  `json:"fault,omitempty"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of this sort.
func (f Fault) Errorf(format string, args ...any) error {
	return &Error{Fault: f, Message: fmt.Sprintf(format, args...)}
}

// PersonNeeded is the refusal of an act that only a person may do.
func PersonNeeded(act string) error {
	return NeedsPerson.Errorf("only a person can %s; ask them to do it at a terminal (scripts: see `kith token --help`)", act)
}
