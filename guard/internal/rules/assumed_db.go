package rules

import (
	"fmt"
	"path"
	"slices"

	"guard/guard/internal/argv"
)

// checkAssumedUnchanged finds a changed database that `git update-index --assume-unchanged` hides
// from git status. git rolls it back with the rest, and a stash keeps no copy of it.
func (c *Case) checkAssumedUnchanged(taken discard) *Finding {
	where := c.place()
	pathspecs, askable := c.pathspecsOf(taken)
	if !askable || c.changesMarks() || taken.stash && !c.stashRewrites(taken, pathspecs) {
		return nil
	}
	for _, assumed := range c.Git.AssumedUnchanged(where.dir, fromTop(pathspecs)) {
		file := path.Join(where.root, assumed.Path)
		if !c.Policy.Protects(file) || !c.holdsData(file) || !c.Git.Differs(where.root, assumed) ||
			taken.overlay && !c.Git.Holds(where.dir, taken.source, assumed.Path) || c.isRejected(taken, pathspecs) {
			continue
		}
		shown := c.shown(file)
		return &Finding{
			fmt.Sprintf("This also rolls back %s, erasing records that git was told to assume unchanged, and that no commit or stash keeps.", shown),
			"name " + yourFiles + ", or first: git update-index --skip-worktree " + argv.Quote(shown),
		}
	}
	return nil
}

// fromTop makes ls-files read pathspecs as checkout does: with none, or exclusions alone, it starts from the whole tree.
func fromTop(pathspecs []string) []string {
	if slices.ContainsFunc(pathspecs, func(text string) bool { return !parsePathspec(text).exclude }) {
		return pathspecs
	}
	return append([]string{":/"}, pathspecs...)
}

// stashRewrites is false for a stash that touches only the files which git knows to be changed, or that finds none.
func (c *Case) stashRewrites(taken discard, pathspecs []string) bool {
	if call, isStash := c.git("stash"); !isStash || len(pathspecs) > 0 && !call.Has("keep-index") || call.Has("staged") {
		return false
	}
	changes, _ := c.Git.Status(c.place().dir, taken.untracked, pathspecs)
	return len(changes) > 0
}

// changesMarks reports whether an earlier command on the line makes git's answer about marked files stale.
func (c *Case) changesMarks() bool {
	return slices.ContainsFunc(c.earlier(), func(done effect) bool { return done.kind == marks })
}
