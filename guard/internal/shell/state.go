package shell

import (
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

// State is what is known about a shell at one point of a line.
// It is a value: a branch or a subshell simply works on its own copy.
type State struct {
	Point plan.Point
	// Dir is the working folder, or "" when it is unknown.
	Dir string
	// DirAssumed is set when the shell is elsewhere if an earlier command fails.
	DirAssumed bool
	// ExitsOnError is bash's `set -e`.
	ExitsOnError bool
	Variables    Variables
	Origin       *plan.Origin

	// previous is how the statement before ended, until another command runs. `$?` tests it.
	previous *Result
}

// Result is how a piece of a script ends: the states after its success and after its failure.
type Result struct {
	OK     State
	Failed State
	// Output is what it prints, which is argv.Unknown for nearly every program.
	Output string
}

// Succeeds is the result of something that can't fail, such as an assignment.
func Succeeds(at State) Result {
	return Result{OK: at, Failed: unreachable(at), Output: argv.Unknown}
}

// MayFail is the result of a command that is expected to succeed. If it fails, it has done nothing.
func MayFail(before, after State) Result {
	after.Point.When = max(after.Point.When, plan.AfterSuccess)
	before.Point.When = max(before.Point.When, plan.AfterFailure)
	before.Point.Failures++
	before.previous = nil
	return Result{OK: after, Failed: before, Output: argv.Unknown}
}

// Asks is the result of a question, such as `test -f x`. Neither answer is the expected one.
func Asks(at State) Result {
	at.Point.When = plan.Maybe
	return Result{OK: at, Failed: at, Output: argv.Unknown}
}

// Negated swaps success and failure.
func (r Result) Negated() Result {
	r.OK, r.Failed = r.Failed, r.OK
	return r
}

// IsDecided reports whether only one of the two ends can be reached.
func (r Result) IsDecided() bool { return r.OK.Point.Unreachable != r.Failed.Point.Unreachable }

// IsAnswer reports whether it may well fail, as a test does. start is the state in which it began.
func (r Result) IsAnswer(start State) bool {
	return !r.IsDecided() && r.Failed.Point.Failures <= start.Point.Failures
}

// AsCondition makes both outcomes equally likely, as they are for the condition of an `if`.
func (r Result) AsCondition() Result {
	failures := min(r.OK.Point.Failures, r.Failed.Point.Failures)
	r.OK.Point.Failures = failures
	r.Failed.Point.Failures = failures
	return r
}

// Next returns the state of the statement that follows, whether this one succeeds or fails.
// before is the state in which this one started.
func (r Result) Next(before State) State {
	next := Expected(r.OK, r.Failed)
	next.Point.When = before.Point.When
	r.OK.previous = nil
	r.Failed.previous = nil
	next.previous = &r
	return next
}

// Previous returns how the statement before ended, if no command has run since.
func (s State) Previous() (Result, bool) {
	if s.previous == nil {
		return Result{}, false
	}
	return *s.previous, true
}

// Or joins the results of two branches.
func (r Result) Or(other Result) Result {
	return Result{OK: Expected(r.OK, other.OK), Failed: Either(r.Failed, other.Failed), Output: argv.Unknown}
}

// Expected joins two ways. If one needs more failures, the work that is done on the other counts as done.
func Expected(a, b State) State {
	joined := Either(a, b)
	switch {
	case a.Point.Unreachable || b.Point.Unreachable:
	case a.Point.Failures < b.Point.Failures:
		joined.Point = a.Point.ProvenAs(joined.Point)
	case b.Point.Failures < a.Point.Failures:
		joined.Point = b.Point.ProvenAs(joined.Point)
	}
	return joined
}

// Either joins two ways. Only the work that is done on both counts as done.
func Either(a, b State) State {
	if b.Point.Unreachable {
		return a
	}
	if a.Point.Unreachable {
		return b
	}
	if b.Point.Failures < a.Point.Failures {
		a, b = b, a
	}
	joined := State{
		Point:        plan.Meet(a.Point, b.Point),
		Dir:          a.Dir,
		DirAssumed:   a.DirAssumed || b.DirAssumed || a.Dir != b.Dir,
		ExitsOnError: a.ExitsOnError && b.ExitsOnError,
		Variables:    a.Variables.merge(b.Variables),
		Origin:       a.Origin,
	}
	if a.Dir != b.Dir && a.Point.Failures == b.Point.Failures {
		joined.Dir = ""
		if a.Dir != "" && b.Dir != "" {
			joined.Variables = joined.Variables.Restore(targetOfCd, nil)
		}
	}
	return joined
}

// InBackground returns the state for a command that nothing waits for.
func (s State) InBackground() State {
	origin := *s.Origin
	origin.InBackground = true
	s.Origin = &origin
	return s
}

// Evaluating returns the state for a text that a command such as eval is given.
func (s State) Evaluating(by *plan.Command) State {
	origin := *s.Origin
	origin.WrittenBy = by
	s.Origin = &origin
	return s
}

// Unsure returns the state for a branch that may or may not be taken.
func (s State) Unsure() State {
	s.Point.When = plan.Maybe
	return s
}

func unreachable(at State) State {
	at.Point.Unreachable = true
	return at
}
