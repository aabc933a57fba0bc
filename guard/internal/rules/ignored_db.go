package rules

import (
	"path"

	"guard/guard/internal/git"
	"guard/guard/internal/repo"
)

// ignoredInTheWay returns a database that is ignored now, and that the command would replace by
// moving to a revision which tracks it. git refuses that for an untracked file, but not for an ignored one.
func (c *Case) ignoredInTheWay() string {
	revision := c.movesTo()
	if revision == "" || revision == "HEAD" || !c.canAsk() || repo.Concluding(c.place().root) {
		return ""
	}
	root := c.place().root
	for _, added := range c.Git.AddedIn(root, revision) {
		file := path.Join(root, added.Path)
		if !c.Policy.Protects(file) || !c.holdsData(file) {
			continue
		}
		changes, _ := c.Git.Status(root, git.WithIgnored, []string{":(literal)" + added.Path})
		if len(changes) == 1 && changes[0].Ignored && c.Git.Differs(root, added) {
			return file
		}
	}
	return ""
}

// movesTo returns the revision that the command puts into the whole work tree, or "".
func (c *Case) movesTo() string {
	call, acts := c.git("checkout", "switch", "reset")
	if !acts || call.Has("patch", "pathspec-from-file") || call.subcommand == "reset" && call.resetMode() != "hard" {
		return ""
	}
	for _, option := range call.Options {
		if option.Name == "overwrite-ignore" && option.Negated {
			return ""
		}
	}
	if revisions, paths := call.Split(); len(revisions) == 1 && len(paths) == 0 && revisions[0].Known() {
		return revisions[0].Text
	}
	return ""
}
