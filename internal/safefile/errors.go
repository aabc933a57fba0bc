package safefile

import (
	"fmt"
	"time"
)

// Error is a failure together with the file that it is about. It never quotes the file's content.
type Error struct {
	File string
	Err  error
}

func (e *Error) Error() string { return e.File + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// LockedError means that another process held a lock for the whole timeout.
type LockedError struct {
	File    string
	Timeout time.Duration
}

func (e *LockedError) Error() string {
	return fmt.Sprintf("another guard has held %s for %v; try again when it is done", e.File, e.Timeout)
}
