package rules

import (
	"slices"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
)

// effect is what an earlier command on the line will have done to the work
// tree by the time a later one runs, which git's answers don't show yet.
type effect struct {
	kind effectKind
	place
	// paths is empty for the whole tree.
	paths     []argv.Word
	shellDir  string
	untracked bool
}

type effectKind int

const (
	stages effectKind = iota
	// stagesPatch is the line's own staging, of files that it does not name.
	stagesPatch
	unstages
	commitsIndex
	commitsPaths
	stashes
	startsMerge
	// marks sets or clears assume-unchanged or skip-worktree.
	marks
)

// maxEffects keeps a very long line linear: the oldest effects are forgotten.
const maxEffects = 64

// Record notes what the command does for the sake of those that follow it.
func (c *Case) Record() {
	if c.InContainer {
		return
	}
	if c.Name == "mv" {
		c.recordMove()
	}
	call, acts := c.git("add", "stage", "rm", "mv", "reset", "restore", "commit", "stash", "merge", "pull", "cherry-pick", "revert", "init",
		"checkout", "update-index", "apply")
	if !acts {
		return
	}
	done := effect{place: c.place(), paths: call.Operands, shellDir: c.ShellDir}
	if call.Has("pathspec-from-file") {
		done.paths = argv.Words(argv.Unknown)
	}
	switch call.subcommand {
	case "init":
		if len(call.Operands) == 0 && done.dir != "" {
			c.remember(c.Dir, place{done.dir, done.dir})
		}
		return
	case "apply":
		if done.kind = stagesPatch; !call.Has("cached", "index") || call.Has("check") {
			return
		}
	case "checkout":
		revision, paths := call.Split()
		if done.kind, done.paths = stages, paths; len(revision) == 0 || len(paths) == 0 {
			return
		}
	case "add", "stage", "rm", "mv", "update-index":
		if len(done.paths) == 0 && !call.Has("all", "update") {
			return
		}
		done.kind, done.untracked = stages, !call.Has("update")
		if call.Has("assume-unchanged", "no-assume-unchanged", "skip-worktree", "no-skip-worktree") {
			done.kind = marks
		}
	case "reset":
		if mode := call.resetMode(); mode != "" && mode != "mixed" {
			return
		}
		if done.kind = unstages; len(done.paths) > 0 && call.Separator != 0 && !exists(argv.Resolve(done.dir, done.paths[0].Text)) {
			done.paths = done.paths[1:]
		}
	case "restore":
		if done.kind = unstages; !call.Has("staged") {
			return
		}
	case "commit":
		if done.kind = commitsIndex; len(done.paths) > 0 || call.Has("all") {
			done.kind = commitsPaths
		}
	case "stash":
		verb, paths := stashArguments(call)
		if verb == "pop" || verb == "apply" {
			c.effects = slices.DeleteFunc(c.effects, func(earlier effect) bool { return earlier.kind == stashes })
		}
		if verb != "push" || call.Has("staged") {
			return
		}
		done.kind, done.paths, done.untracked = stashes, paths, call.Has("include-untracked", "all")
	default:
		if done.kind = startsMerge; call.Has("abort", "ff-only") || call.subcommand == "pull" && !call.Has("no-commit", "squash") {
			return
		}
	}
	c.effects = append(c.effects[max(0, len(c.effects)-maxEffects):], done)
}

func (c *Case) recordMove() {
	parsed := argv.Syntax{Options: "t,target-directory= S,suffix="}.Parse(c.Args)
	sources := parsed.Operands
	if len(sources) > 0 && !parsed.Has("target-directory") {
		sources = sources[:len(sources)-1]
	}
	if c.movedAway == nil {
		c.movedAway = map[string]bool{}
	}
	dir := c.place().dir
	// What is moved back is there again.
	for _, target := range c.expanded(parsed.Operands[len(sources):]) {
		delete(c.movedAway, argv.Resolve(dir, target))
	}
	for _, source := range c.expanded(sources) {
		c.movedAway[argv.Resolve(dir, source)] = true
	}
}

// earlier returns the effects on the command's own work tree.
func (c *Case) earlier() []effect {
	root := c.place().root
	return slices.DeleteFunc(slices.Clone(c.effects), func(done effect) bool { return done.root != root })
}

// reaches returns a test for the files that an effect applies to. Unknown paths may reach any.
func (l *Line) reaches(done effect) func(git.Change) bool {
	// A patch's files are not named, and a mark changes neither a file nor what is staged.
	if done.kind == stagesPatch || done.kind == marks {
		return func(git.Change) bool { return false }
	}
	reached := map[string]bool{}
	all := len(done.paths) == 0 || !argv.AllKnown(done.paths)
	if !all {
		changes, err := l.Git.Status(done.dir, git.WithUntracked, l.expandedIn(done.shellDir, done.paths))
		all = err != nil
		for _, change := range changes {
			reached[change.Path] = true
		}
	}
	return func(change git.Change) bool {
		return (all || reached[change.Path]) && (!change.Untracked || done.untracked)
	}
}

// afterEffects returns changes as they will be when the command runs.
func (c *Case) afterEffects(changes []git.Change) []git.Change {
	if len(changes) == 0 {
		return nil
	}
	for _, done := range c.earlier() {
		if done.kind == startsMerge {
			continue
		}
		reaches := c.reaches(done)
		for i, change := range changes {
			if !reaches(change) {
				continue
			}
			changed := change.Staged || change.Unstaged || change.Untracked || change.Unmerged
			next := git.Change{Path: change.Path}
			switch done.kind {
			case stages:
				next.Staged = changed
			case unstages:
				next.Unstaged = changed
			case commitsIndex:
				next.Unstaged = change.Unstaged
			default:
			}
			changes[i] = next
		}
	}
	return changes
}
