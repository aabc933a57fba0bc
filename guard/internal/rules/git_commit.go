package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
)

const unscopedReason = "A commit without paths takes everything that is staged, including what others staged."

func gitCommitUnscoped() rule {
	return rule{policy.Rule{
		ID: "git-commit-unscoped", Reason: unscopedReason,
		Stops:  []string{"git commit -m update", "git commit --amend --no-edit"},
		Passes: []string{"git commit -m update -- src/app.js", "git commit --amend --only -m reword"},
	}, checkCommit}
}

func checkCommit(c *Case) *Finding {
	call, acts := c.git("commit")
	if !acts || isScoped(call) || onlyShowsStatus(call) {
		return nil
	}
	staged, merging := c.sinceLastCommit()
	if call.Has("include") {
		staged = append(staged, call.Operands...)
	}
	finding := &Finding{unscopedReason, commitWith(call, spelled(staged, yourFiles))}
	if len(staged) == 0 && call.Has("amend", "allow-empty") {
		finding.Instead += " (to change no file, use --only and no paths)"
	}
	concluding := merging || !c.Assume && repo.Concluding(c.place().root)
	if c.Policy.StrictCommits {
		if concluding {
			finding.Instead = "git merge --continue (or --continue of the cherry-pick, revert or rebase)"
		}
		return finding
	}
	if concluding {
		return nil
	}
	stagesItsOwn := slices.ContainsFunc(c.earlier(), func(done effect) bool { return done.kind == stages || done.kind == stagesPatch })
	if others := c.stagedByOthers(); len(others) > 0 {
		finding.Reason += fmt.Sprintf(" Already staged: %s.", listed(c.allShown(others)))
	} else if stagesItsOwn && !call.Has("include") {
		return nil
	}
	return finding
}

func isScoped(call gitCall) bool {
	fixup, _ := call.Value("fixup")
	return call.Has("only", "pathspec-from-file") || strings.HasPrefix(fixup.Text, "reword:") ||
		len(call.Operands) > 0 && !call.Has("include")
}

func onlyShowsStatus(call gitCall) bool { return call.Has("short", "porcelain", "long", "null") }

// sinceLastCommit returns the paths that the line stages for this commit, and whether it starts a merge.
func (c *Case) sinceLastCommit() (staged []argv.Word, merging bool) {
	for _, done := range c.earlier() {
		switch done.kind {
		case stages:
			staged = append(staged, done.paths[:min(len(done.paths), 5*maxListed)]...)
		case startsMerge:
			merging = true
		case commitsIndex:
			staged, merging = nil, false
		default:
		}
	}
	return staged, merging
}

// stagedByOthers lists what is staged now and that nothing on the line accounts for.
func (c *Case) stagedByOthers() (files []string) {
	if !c.canAsk() {
		return nil
	}
	changes, _ := c.Git.Status(c.place().dir, git.NoUntracked, nil)
	changes = slices.DeleteFunc(changes, func(change git.Change) bool { return !change.Staged })
	for _, done := range c.earlier() {
		if len(changes) > 0 {
			changes = slices.DeleteFunc(changes, c.reaches(done))
		}
	}
	for _, change := range changes {
		files = append(files, path.Join(c.place().root, change.Path))
	}
	return files
}

// commitWith rewrites a commit so that it names its paths.
func commitWith(call gitCall, paths string) string {
	command := "git commit"
	if call.Has("amend") {
		command += " --amend"
	}
	messages := call.Values("message")
	switch {
	case len(messages) == 1 && messages[0].Known() && len(messages[0].Text) < 100 && !strings.Contains(messages[0].Text, "\n"):
		command += " -m " + argv.Quote(messages[0].Text)
	case len(messages) == 0 && call.Has("amend"):
		command += " --no-edit"
	default:
		command += " -m <message>"
	}
	return command + " -- " + paths
}
