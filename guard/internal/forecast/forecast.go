// Package forecast works out what the actions of a plan would do to a world. It returns paths, not verdicts.
//
// It joins two parts, which follow the plan side by side: package effects knows the files that an action reads,
// replaces or deletes, and package gitstate the index, the branch and the work tree after the earlier commands.
package forecast

import (
	"guard/guard/internal/forecast/effects"
	"guard/guard/internal/forecast/gitstate"
	"guard/guard/internal/forecast/step"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
	"guard/guard/internal/world/staging"
)

// Call follows one plan from its first action to its last.
// The world shows the state before the call, and a Call holds what the recorded actions will have changed.
type Call struct {
	Plan  *plan.Plan
	World world.World
	Files *effects.Call
	Git   gitstate.Line

	moves step.Moves
	// writers are the steps that change files. They are judged again if a copy fails.
	writers []*Step
}

// NewCall returns a call of which no action has been recorded.
func NewCall(planned *plan.Plan, in world.World) *Call {
	return &Call{Plan: planned, World: in, Files: effects.NewCall(planned, in)}
}

// Step is what a rule is given: one action, and the questions that it may ask about it, by subject.
type Step struct {
	*step.Step

	Files    effects.Files
	Repo     *gitstate.Repo
	Head     *gitstate.Head
	Index    *gitstate.Index
	Discards *gitstate.Discards

	call *Call
	// operations is filled when a rule first asks.
	operations    []programs.Operation
	hasOperations bool
}

// Step returns the forecast for an action. Those before it must have been recorded.
func (c *Call) Step(action *plan.Action, applies *policy.Policy) *Step {
	at := &step.Step{
		Plan: c.Plan, World: c.World, Action: action, Command: action.Command, Policy: applies, Moves: &c.moves,
	}
	repo := c.Git.Repo(at)
	index := c.Git.Index(repo, c.Files.Lister(at, repo))
	discards := gitstate.NewDiscards(index)
	return &Step{
		Step: at, Files: c.Files.Files(at, repo, discards),
		Repo: repo, Head: c.Git.Head(repo), Index: index, Discards: discards, call: c,
	}
}

// Under returns the step for the rules of another policy. What it does to files and to git stays the same.
func (s *Step) Under(applies *policy.Policy) *Step {
	other, at := *s, *s.Step
	at.Policy, other.Step = applies, &at
	return &other
}

// Operations returns what the command does to a database, a service or a device, and where that is.
func (s *Step) Operations() []programs.Operation {
	if !s.hasOperations {
		s.operations, s.hasOperations = programs.Operations(s.Action, s.Plan, s.World), true
	}
	return s.operations
}

// Record notes what the action does, for the sake of those that follow it.
func (s *Step) Record() {
	if !s.Command.Origin.IsLocal() {
		return
	}
	// The files come first: what a command destroys depends on git's state before it.
	s.Files.Record()
	s.Head.Record()
	s.Repo.Record()
	s.Index.Record()
	if s.Files.Risk.ChangesFiles() {
		s.call.writers = append(s.call.writers, s)
	}
}

// NoteFailedCopies takes the paths that got no copy, and returns the steps whose Risk now reports them as unkept.
func (c *Call) NoteFailedCopies(failed map[string]error, diskIsFull bool) (steps []*Step) {
	for _, writer := range c.writers {
		if writer.Files.Risk.NoteFailedCopies(failed, diskIsFull) {
			steps = append(steps, writer)
		}
	}
	return steps
}

// Claims returns what the call stages, unstages or commits by name, for the conversation to remember.
func (c *Call) Claims() []staging.Claim { return c.Git.Claims(c.World.Session().Conversation) }
