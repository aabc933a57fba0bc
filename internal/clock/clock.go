// Package clock compares stored times, and says how far one can be believed.
package clock

import "time"

// InFuture reports whether a time was written while the clock was wrong. Such a time
// says nothing about when something happened, and must not count as recent until the date comes.
func InFuture(written time.Time) bool {
	// A network file system has a clock of its own.
	const tolerance = 5 * time.Minute
	return time.Until(written) > tolerance
}

// Earlier is min for times.
func Earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Later is max for times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
