package gitstate

import (
	"slices"
	"strings"

	"guard/guard/internal/forecast/step"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/world"
)

// Head is the branch that one step finds checked out.
type Head struct {
	step *step.Step
	repo *Repo
	// switches is shared by all steps of the line.
	switches *[]*Head
}

// Branches returns those that the command acts on: where a push goes, or else the current one.
func (h *Head) Branches() []string {
	push, isPush := programs.GitCall(h.step.Command, "push")
	if !isPush {
		return h.currentBranch()
	}
	options := push.Options
	refspecs := options.Operands[min(1, len(options.Operands)):]
	switch {
	case options.Has("all", "branches", "mirror"):
		return h.localBranches()
	case len(refspecs) == 0 && options.Has("tags"):
		return []string{}
	case len(refspecs) == 0 && !argv.AllKnown(options.Operands):
		return nil
	case len(refspecs) == 0:
		return h.upstreamOrCurrent()
	}
	destinations := []string{}
	for _, refspec := range refspecs {
		_, branch := h.sidesOf(refspec.Text)
		destinations = append(destinations, branch...)
	}
	return destinations
}

// printedBranch returns what the line's last `git branch --show-current` has printed.
func (h *Head) printedBranch() []string {
	for _, earlier := range slices.Backward(h.step.Earlier()) {
		if programs.PrintsBranch(earlier.Command) {
			repo := h.repo.For(earlier)
			return (&Head{step: repo.step, repo: repo, switches: h.switches}).currentBranch()
		}
	}
	return nil
}

func orUnknown(values []string) []string {
	if values == nil {
		return []string{argv.Unknown}
	}
	return values
}

func (h *Head) localBranches() []string {
	repository, canAsk := h.repo.Open(h.repo.WorkTree())
	if !canAsk {
		return nil
	}
	return append(repository.Branches(), orUnknown(h.currentBranch())...)
}

// upstreamOrCurrent returns where a bare `git push` goes. By default that is the branch of the same name.
func (h *Head) upstreamOrCurrent() []string {
	current := h.currentBranch()
	if len(current) != 1 || !slices.Contains([]string{"upstream", "tracking"}, h.repo.Setting("push.default")) {
		return current
	}
	if upstream := h.repo.Setting("branch." + current[0] + ".merge"); upstream != "" {
		return []string{strings.TrimPrefix(upstream, "refs/heads/")}
	}
	return current
}

// currentBranch returns the branch when the action starts: one name, none on a detached HEAD, or nil if it is unknown.
func (h *Head) currentBranch() []string {
	tree := h.repo.WorkTree()
	if tree.Root == "" || h.repo.IsNew(tree.Root) {
		return nil
	}
	for _, earlier := range slices.Backward(*h.switches) {
		// A folder that is not there yet may be the new work tree, whose branch is another one.
		_, mayAddTree := programs.GitCall(earlier.step.Command, "worktree")
		if mayAddTree && h.step.World.Stat(tree.Dir).Kind != world.Folder && tree.Dir != earlier.repo.WorkTree().Dir {
			return nil
		}
		if earlier.repo.WorkTree().Root != tree.Root {
			continue
		}
		branch, switches := earlier.switchesTo()
		switch {
		case !switches:
		case h.step.Action.Follows(earlier.step.Action):
			return branch
		// A fallback that did not have to run, and a switch whose failure leads here, have changed nothing.
		case earlier.step.Action.When != plan.AfterFailure && h.step.Action.When != plan.AfterFailure:
			return nil
		}
	}
	return h.step.World.Branch(h.repo.gitDir())
}

// Record notes a command that may change the branch. It is read only if a rule asks.
func (h *Head) Record() {
	_, isGit := programs.GitCall(h.step.Command, "switch", "checkout", "branch", "worktree", "stash", "rebase")
	if h.step.Action.Kind == plan.Run && (isGit || programs.SwitchesBranch(h.step.Command)) {
		*h.switches = step.Remember(*h.switches, h)
	}
}

// switchesTo returns the branch that the command leaves checked out, in the form of currentBranch.
func (h *Head) switchesTo() (branch []string, switches bool) {
	if programs.SwitchesBranch(h.step.Command) {
		return nil, true
	}
	call, acts := programs.GitCall(h.step.Command, "switch", "checkout", "branch", "stash", "rebase")
	if !acts {
		return nil, false
	}
	options := call.Options
	if call.Subcommand == "stash" || call.Subcommand == "rebase" {
		// `git stash branch NAME` and `git rebase UPSTREAM NAME`.
		words := argv.Texts(options.Operands)
		if len(words) < 2 || call.Subcommand == "stash" && words[0] != "branch" {
			return nil, false
		}
		return words[1:2], true
	}
	if call.Subcommand == "branch" {
		return argv.Texts(options.Operands), options.Has("m", "M", "move") && len(options.Operands) == 1
	}
	if option := options.Last("create", "force-create", "b", "B", "orphan"); option != "" {
		name, _ := options.Value(option)
		return []string{name.Text}, true
	}
	revisions, files := options.Split()
	switch {
	case options.Has("detach"):
		return []string{}, true
	case len(revisions) != 1 || len(files) > 0 || options.Has("patch"):
		return nil, false
	case call.Subcommand == "checkout" && h.repo.isPath(revisions[0]):
		return nil, false
	case revisions[0].Text == "-" || strings.HasPrefix(revisions[0].Text, "@{"):
		return nil, true
	case options.Has("track"):
		_, name, _ := strings.Cut(revisions[0].Text, "/")
		return []string{name}, true
	}
	return []string{revisions[0].Text}, true
}
