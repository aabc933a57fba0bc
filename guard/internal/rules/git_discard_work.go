package rules

import (
	"fmt"
	"slices"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
)

const discardReason = "This throws away all uncommitted work, which may not be yours and can't be brought back."

func gitDiscardWork() rule {
	return rule{policy.Rule{
		ID: "git-discard-work", Reason: discardReason,
		Stops:  []string{"git reset --hard", "git checkout -- .", "git clean -fd", "git stash clear"},
		Passes: []string{"git restore src/app.js", "git clean -nd", "git stash"},
	}, func(c *Case) *Finding {
		call, acts := c.git("clean", "stash")
		switch {
		case !acts:
			return checkWholeTree(c)
		case call.subcommand == "clean":
			return checkClean(c, call)
		}
		switch verb, names := stashArguments(call); {
		case verb == "clear":
			return &Finding{"This deletes every stash, including those that others made.", "git stash list, then git stash drop <yours>"}
		case verb == "drop" && len(names) == 0:
			return checkDropped(c)
		}
		return nil
	}}
}

func checkWholeTree(c *Case) *Finding {
	taken, discards := c.discard()
	if !discards || taken.stash || len(taken.paths) > 0 && !c.coversTree(taken.paths) {
		return nil
	}
	finding := &Finding{discardReason, "git restore -- " + yourFiles + ", or git stash, which keeps the work"}
	if c.Assume {
		return c.unlessSaved(finding, false)
	}
	lost, _ := c.losses(taken, func(string) bool { return true })
	if len(lost) == 0 {
		return nil
	}
	finding.Reason += fmt.Sprintf(" Changed: %s.", listed(c.allShown(lost)))
	if repo.Concluding(c.place().root) {
		finding.Instead = "git merge --abort (or --abort of the cherry-pick, revert or rebase)"
	}
	return finding
}

// checkDropped finds `git stash && git stash drop`, a whole-tree discard in two steps.
func checkDropped(c *Case) *Finding {
	earlier := c.earlier()
	if len(earlier) != 1 || earlier[0].kind != stashes || len(earlier[0].paths) > 0 {
		return nil
	}
	if !c.Assume {
		if !c.canAsk() {
			return nil
		}
		if changes, _ := c.Git.Status(c.place().dir, git.NoUntracked, nil); len(changes) == 0 {
			return nil
		}
	}
	return &Finding{discardReason, "git restore -- " + yourFiles + ", or keep the stash"}
}

// unlessSaved drops a finding when the line has stashed all of the work first.
func (c *Case) unlessSaved(finding *Finding, untracked bool) *Finding {
	if slices.ContainsFunc(c.earlier(), func(done effect) bool {
		return done.kind == stashes && len(done.paths) == 0 && (done.untracked || !untracked)
	}) {
		return nil
	}
	return finding
}

func checkClean(c *Case, call gitCall) *Finding {
	if !call.Has("force") || call.Has("interactive") || !argv.AllKnown(c.Args) {
		return nil
	}
	finding := &Finding{"This deletes untracked files, of which git has no copy.", "rm <the files you created>"}
	if !c.Assume {
		if !c.canAsk() {
			return nil
		}
		files := c.wouldClean(call)
		if len(files) == 0 {
			return nil
		}
		finding.Reason += fmt.Sprintf(" It would remove %s.", listed(files))
	}
	if call.Has("x", "X") {
		return finding
	}
	return c.unlessSaved(finding, true)
}

func (c *Case) wouldClean(call gitCall) []string {
	var args []string
	for _, option := range call.Options {
		switch option.Name {
		case "d", "x", "X":
			args = append(args, "-"+option.Name)
		case "force":
			args = append(args, "-f")
		case "exclude":
			args = append(args, "--exclude="+option.Value.Text)
		}
	}
	dir := c.place().dir
	pathspecs := c.expanded(call.Operands)
	files, _ := c.Git.WouldClean(dir, slices.Concat(args, []string{"--"}, pathspecs))
	if len(files) > 0 && len(c.effects) > 0 && !call.Has("x", "X") {
		// The line may add or stash the files first.
		changes, err := c.Git.Status(dir, git.WithUntracked, pathspecs)
		if err == nil && !slices.ContainsFunc(c.afterEffects(changes), func(change git.Change) bool { return change.Untracked }) {
			return nil
		}
	}
	return files
}
