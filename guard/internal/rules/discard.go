package rules

import (
	"errors"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
	"guard/guard/internal/repo"
	"guard/guard/internal/shell"
)

// discard describes what a git command takes out of the work tree.
type discard struct {
	// paths is empty for the whole tree.
	paths []argv.Word
	// source is the revision that files are replaced from; "" is the index.
	source string
	// staged and unstaged say which changes go.
	staged, unstaged bool
	// overlay leaves alone the files that the source does not have.
	overlay bool
	// untracked is which other files a stash takes.
	untracked git.Untracked
	stash     bool
	// resolves is set when it picks a side of a conflict.
	resolves bool
}

func (c *Case) discard() (discard, bool) {
	call, acts := c.git("checkout", "restore", "reset", "switch", "stash", "checkout-index", "read-tree", "pull", "rebase", "merge")
	if !acts || call.Has("patch") {
		return discard{}, false
	}
	if list, fromFile := call.Value("pathspec-from-file"); fromFile {
		if list.Text != "-" || c.Stdin != shell.ChangedFiles && strings.Contains(c.Stdin, argv.Unknown) || strings.TrimSpace(c.Stdin) == "" {
			return discard{}, false
		}
		if call.Separator < 0 {
			call.Separator = len(call.Operands)
		}
		call.Operands = slices.Concat(call.Operands, argv.Words(strings.Split(strings.TrimSpace(c.Stdin), "\n")...))
	}
	for i, word := range call.Operands {
		if word.Text == shell.ChangedFiles {
			call.Operands[i].Text = "."
		}
	}
	everything := discard{source: "HEAD", staged: true, unstaged: true}
	before, after := call.Split()
	if len(before) > 0 {
		everything.source = before[0].Text
	}
	switch call.subcommand {
	case "checkout":
		return c.checkout(call, everything)
	case "restore":
		source, _ := call.Value("source")
		if source.Text == "" && call.Has("staged") {
			source.Text = "HEAD"
		}
		taken := discard{paths: call.Operands, source: source.Text, staged: source.Text != "", unstaged: true,
			overlay: call.Has("overlay"), resolves: call.Has("ours", "theirs", "merge", "conflict")}
		return taken, len(call.Operands) > 0 && (call.Has("worktree") || !call.Has("staged"))
	case "reset":
		if call.resetMode() == "merge" && !repo.Concluding(c.place().root) {
			// It keeps unstaged work, so, as with a stash, only a database is worth a stop.
			return discard{source: everything.source, staged: true, stash: true}, true
		}
		return everything, call.resetMode() == "hard" && len(before) <= 1 && len(after) == 0
	case "switch":
		return everything, call.Has("force", "discard-changes") && (len(before) > 0 || call.Has("orphan"))
	case "stash":
		return stashed(call)
	case "checkout-index":
		return discard{paths: call.Operands, unstaged: true}, call.Has("force") && !call.Has("prefix", "temp") && (call.Has("all") || len(call.Operands) > 0)
	case "read-tree":
		return everything, call.Has("reset") && call.Has("u")
	}
	return discard{source: "HEAD", staged: true, unstaged: true, stash: true}, call.Has("autostash")
}

func (c *Case) checkout(call gitCall, everything discard) (discard, bool) {
	before, paths := call.Split()
	switches := call.Has("b", "B", "orphan", "detach", "track")
	if call.Separator < 0 && len(before) > 0 && !switches {
		if paths = before[1:]; c.isPath(before[0]) {
			before, paths = nil, call.Operands
		}
	}
	if len(paths) == 0 {
		return everything, call.Has("force") && argv.AllKnown(before)
	}
	taken := discard{paths: paths, unstaged: true, resolves: call.Has("ours", "theirs", "merge", "conflict")}
	if len(before) > 0 {
		taken.source, taken.staged = before[0].Text, true
		taken.overlay = !slices.Contains(call.Options, argv.Option{Name: "overlay", Negated: true})
	}
	return taken, !switches
}

// isPath tells `git checkout NAME` of a file from that of a branch.
func (c *Case) isPath(word argv.Word) bool {
	if !word.Known() {
		return false
	}
	if strings.ContainsAny(word.Text, "*?[") || strings.HasPrefix(word.Text, ":") || strings.HasPrefix(word.Text, ".") || strings.HasSuffix(word.Text, "/") {
		return true
	}
	file := argv.Resolve(c.place().dir, word.Text)
	if !c.Policy.Protects(file) && !c.Policy.Protects(word.Text) && (c.Assume || !exists(file)) {
		return false
	}
	if !c.canAsk() {
		return true
	}
	isRevision, _ := c.Git.IsRevision(c.place().dir, word.Text)
	return !isRevision
}

func stashArguments(call gitCall) (verb string, paths []argv.Word) {
	before, after := call.Split()
	switch {
	case len(before) == 0:
		return "push", after
	case before[0].Text == "save":
		return "push", nil
	}
	return before[0].Text, call.Operands[1:]
}

func stashed(call gitCall) (discard, bool) {
	verb, paths := stashArguments(call)
	taken := discard{paths: paths, source: "HEAD", staged: !call.Has("keep-index"), unstaged: !call.Has("staged"), stash: true}
	if call.Has("all") {
		taken.untracked = git.WithIgnored
	} else if call.Has("include-untracked") {
		taken.untracked = git.WithUntracked
	}
	return taken, verb == "push"
}

var errCannotAsk = errors.New("git can't be asked")

// pathspecsOf returns what to ask git about. Paths that are all unknown must not be taken for the whole tree.
func (c *Case) pathspecsOf(taken discard) (pathspecs []string, askable bool) {
	pathspecs = c.expanded(taken.paths)
	return pathspecs, c.canAsk() && (len(taken.paths) == 0 || len(pathspecs) > 0)
}

// losses lists the files, of those that matter, whose uncommitted content would leave the work tree.
func (c *Case) losses(taken discard, matters func(file string) bool) ([]string, error) {
	where := c.place()
	pathspecs, askable := c.pathspecsOf(taken)
	if !askable {
		return nil, errCannotAsk
	}
	listing := taken.untracked
	if taken.source != "" && taken.source != "HEAD" || len(c.effects) > 0 {
		listing = max(listing, git.WithUntracked)
	}
	changes, err := c.Git.Status(where.dir, listing, pathspecs)
	changes = slices.DeleteFunc(changes, func(change git.Change) bool {
		file := path.Join(where.root, change.Path)
		return !matters(file) || !c.holdsData(file)
	})
	var lost []string
	lookUps := 0
	for _, change := range c.afterEffects(changes) {
		file := path.Join(where.root, change.Path)
		// Each look-up is a process, so very many untracked files are not all asked about.
		inSource := func() bool {
			lookUps++
			return lookUps <= maxEffects && c.Git.Holds(where.dir, taken.source, change.Path)
		}
		var goes bool
		switch {
		case change.Untracked && taken.stash:
			goes = taken.untracked != git.NoUntracked && (!change.Ignored || c.Policy.Names(file))
		case change.Untracked:
			goes = taken.source != "" && taken.source != "HEAD" && c.Policy.Protects(file) && inSource()
		case change.Unmerged:
			goes = !taken.resolves && taken.staged && !c.Policy.Protects(file)
		default:
			goes = change.Staged && taken.staged || change.Unstaged && taken.unstaged
			if goes && taken.overlay && c.Policy.Protects(file) && c.resolvable(taken.source) {
				goes = inSource()
			}
		}
		if goes {
			lost = append(lost, file)
		}
	}
	if len(lost) > 0 && c.isRejected(taken, pathspecs) {
		return nil, nil
	}
	return lost, err
}

// isRejected reports whether git would do nothing at all, because one of several
// pathspecs matches no file. A shell glob does not count: it is meant for every file.
func (c *Case) isRejected(taken discard, pathspecs []string) bool {
	if len(pathspecs) < 2 || len(c.effects) > 0 || taken.untracked != git.NoUntracked ||
		slices.ContainsFunc(taken.paths, func(word argv.Word) bool { return word.Glob }) || taken.source != "" && !c.resolvable(taken.source) {
		return false
	}
	return c.Git.MatchesNothing(c.place().dir, taken.source, pathspecs)
}

// resolvable is false for a revision that only a fetch earlier on the line will bring.
func (c *Case) resolvable(revision string) bool {
	found, _ := c.Git.IsRevision(c.place().dir, revision)
	return found
}
