package forecast

import (
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/policy"
	"guard/guard/internal/programs"
)

// This file makes a Step a policy.Situation: it answers what the conditions of declared rules ask.

// Branches returns those that the command acts on: where a push goes, or else the current one.
func (s *Step) Branches() []string { return s.Head.Branches() }

// Remotes returns the addresses of the command's repository.
func (s *Step) Remotes() []string { return s.Repo.Remotes() }

// KubeContexts returns the context that a tool for Kubernetes would use, or nil if it is unknown.
func (s *Step) KubeContexts() []string {
	if context := programs.KubeContext(s.Action, s.Plan, s.World); context != "" {
		return []string{context}
	}
	return nil
}

// Writes returns the paths that the action creates, changes, deletes or moves away.
func (s *Step) Writes() []policy.FileUse { return s.Files.Uses.Writes() }

// Reads returns the files whose content the action reads.
func (s *Step) Reads() []policy.FileUse { return s.Files.Uses.Reads() }

// At returns the step with the branch and the remotes of the repository that holds a file.
func (s *Step) At(file string) policy.Situation {
	if paths.Resolve("", file) == "" {
		return s
	}
	other := *s
	other.Repo = s.Repo.At(file)
	other.Head = s.call.Git.Head(other.Repo)
	return &other
}

// Folders returns the real folder in which the command runs, and the top of its repository.
func (s *Step) Folders() (dir, top string) {
	if !s.Command.Origin.IsLocal() {
		return "", ""
	}
	return s.Repo.WorkTree().Dir, s.Repo.WorkTree().Root
}

// Inherited returns a variable of the agent's own environment.
func (s *Step) Inherited(name string) string {
	if !s.Command.Origin.IsLocal() {
		return ""
	}
	return s.World.Getenv(name)
}

// Account returns the agent's own, also for a command that it runs through sudo or ssh.
func (s *Step) Account() []string { return s.World.Account() }

// Today returns the day of the call.
func (s *Step) Today() string { return s.World.Today() }
