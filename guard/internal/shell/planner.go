// Package shell builds a plan for the readers of all languages. A reader
// knows its language's syntax; the planner knows what every shell has in common:
// success and failure, variables, the working folder, and what programs start.
//
// Nothing is executed, and what can't be known stays unknown.
package shell

import (
	"cmp"
	"errors"

	"guard/guard/internal/plan"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// The limits that keep planning linear in the size of the input.
const (
	MaxLength = 1 << 20
	// maxDepth bounds nested constructs, nested shells and chained wrappers.
	maxDepth = 200
	// maxWork bounds the bytes and words that expansion may produce in all.
	maxWork = 48 << 20
	// WordCost is the work charged for a word or statement, beside its bytes.
	WordCost = 16
	// FolderCost is the work charged for reading a folder, which bounds how many a line can ask for.
	FolderCost = 4 << 10
	// maxRepeatedWork is the share of maxWork that unrolled loops and braces may use.
	maxRepeatedWork = 2 << 20
)

// Errors for input past a limit.
var (
	ErrTooLong    = errors.New("the command is longer than 1 MiB; put it in a script file")
	ErrTooDeep    = errors.New("the command is nested too deeply (the limit is about 100 levels); simplify it")
	ErrTooComplex = errors.New("the command expands to too much text (the limit is 48 MiB); simplify it")
)

// ReadFunc reads a script that starts in a state, in whichever language it is written.
type ReadFunc func(script programs.Script, at State, streams plan.Streams) Result

// Planner collects the actions of one call.
type Planner struct {
	Plan  plan.Plan
	World world.World
	Read  ReadFunc

	err   error
	depth int
	work  int
	// repeatedWork is the part of work spent on second and later iterations, and on braces.
	repeatedWork int
	jumps        [jumpKinds]pendingJumps
	// diskMayDiffer is set once the plan has a program that could make a folder.
	diskMayDiffer bool
	// links maps the symbolic links that the plan makes to their targets.
	links   map[string]string
	scripts scripts
}

// Err returns the limit that the input has passed, or nil.
func (p *Planner) Err() error { return p.err }

// Fail gives up on the input. The first cause is the one that is reported.
func (p *Planner) Fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// Enter reports whether the limits leave room for one more level of nesting. Pair it with Leave.
func (p *Planner) Enter() bool {
	p.depth++
	if p.depth > maxDepth {
		p.Fail(ErrTooDeep)
	}
	return p.Spend(WordCost)
}

// Leave ends a level of nesting.
func (p *Planner) Leave() { p.depth-- }

// Spend counts work, and reports whether planning may go on.
func (p *Planner) Spend(work int) bool {
	p.work += work
	if p.work > maxWork {
		p.Fail(ErrTooComplex)
	}
	return p.err == nil
}

// MayRepeat reports whether the budget for repeated work has room left.
func (p *Planner) MayRepeat() bool { return p.repeatedWork <= maxRepeatedWork }

// SpendRepeated counts work that multiplies the input, such as the results of braces.
func (p *Planner) SpendRepeated(work int) { p.repeatedWork += work }

// Add appends an action to the plan, and returns the state in which it has done its work.
func (p *Planner) Add(action plan.Action, at State) State {
	action.When = p.when(at)
	if script := at.Origin.Script; script != nil {
		action.Undecided = action.When > plan.AfterSuccess
		action.When = max(action.When, p.scripts.lineWhen)
		action.Command.Via = cmp.Or(action.Command.Via, script.RunBy)
	}
	at.Point = p.Plan.Add(action, at.Point)
	at.previous = nil
	return at
}

// LastCommand returns the command of the latest action, or nil.
func (p *Planner) LastCommand() *plan.Command {
	if len(p.Plan.Actions) == 0 {
		return nil
	}
	return p.Plan.Actions[len(p.Plan.Actions)-1].Command
}

// when returns what has to happen for an action to run in a state.
func (p *Planner) when(at State) plan.When {
	if at.Point.Unreachable {
		return plan.Maybe
	}
	when := at.Point.When
	for _, pending := range p.jumps {
		when = max(when, pending.doubt)
	}
	return when
}
