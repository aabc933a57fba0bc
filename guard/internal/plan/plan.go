// Package plan describes what one call of an agent would do: the programs that
// it runs, the files that they change, and how each depends on those before it.
//
// The readers write a plan, and the rules read it. Neither knows the other.
package plan

import "guard/guard/internal/argv"

// Plan holds the actions of one call, in the order in which they would happen.
type Plan struct {
	Actions []*Action
}

// Kind is what an action does.
type Kind int

// The kinds of action. A program that changes files is a Run, followed by one action for each change.
const (
	Run Kind = iota
	Read
	Write
	Move
	Delete
)

// Action is one thing that a call would do.
type Action struct {
	Kind Kind
	// Command is the program that runs, or that does this to the files. It gives the action's folder and origin.
	// A redirection is done by the shell, so its Command has no Name.
	Command *Command
	// Files is empty for a Run.
	Files Files
	When  When
	// Undecided is set inside a script, for an action that does not run just because all before it succeeds.
	Undecided bool

	index int
	// done holds the earlier actions that have done their work when this one starts.
	done *span
}

// Files are what an action reads, writes, moves or deletes.
type Files struct {
	// Paths start from the command's folder, and may be globs.
	Paths []argv.Word
	// Recursive is set when a folder goes with all that it holds.
	Recursive bool
	// Search, when set, limits the action to what a search below Paths selects.
	Search *Search
	// Destination is where a Move puts the files: their new name, or a folder to hold them.
	Destination argv.Word
}

// Add appends an action that starts at a point, and returns the point at which it has done its work.
func (p *Plan) Add(action Action, at Point) Point {
	action.index = len(p.Actions)
	action.done = at.done
	p.Actions = append(p.Actions, &action)
	at.done = at.done.with(action.index)
	return at
}

// Follows reports whether an earlier action has done its work by the time this one starts.
// In `a && b` and `a; b`, b follows a. In `a || b` and `if t; then a; fi; b`, it does not.
func (a *Action) Follows(earlier *Action) bool {
	return a.done.has(earlier.index)
}

// Before returns the actions that come before one in the plan, whether it follows them or not.
func (p *Plan) Before(action *Action) []*Action { return p.Actions[:action.index] }
