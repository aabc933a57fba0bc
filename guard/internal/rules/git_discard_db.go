package rules

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
	"guard/guard/internal/policy"
)

func gitDiscardDB() rule {
	return rule{policy.Rule{
		ID: "git-discard-db", Reason: "git would overwrite a database file, erasing the records that no commit has.",
		Stops:  []string{"git checkout -- data/news.db", "git restore data/news.db", "git show HEAD:data/news.db > data/news.db"},
		Passes: []string{"git restore --staged data/news.db", "git show HEAD:data/news.db > /tmp/old.db"},
	}, checkDatabaseDiscard}
}

func checkDatabaseDiscard(c *Case) *Finding {
	if file := c.redirectedOver(); file != "" {
		return c.overwrites(file, "HEAD")
	}
	if file := c.ignoredInTheWay(); file != "" {
		shown := c.shown(file)
		return &Finding{
			fmt.Sprintf("That revision still tracks %s, and git overwrites an ignored file without asking, erasing its records.", shown),
			fmt.Sprintf("first: mv %s %s", argv.Quote(shown), argv.Quote(shown+".bak")),
		}
	}
	taken, discards := c.discard()
	if !discards {
		return nil
	}
	if file := c.namedDatabase(taken); file != "" {
		return c.overwrites(file, taken.source)
	}
	if len(taken.paths) > 0 && !slices.ContainsFunc(taken.paths, c.mayHoldDatabase) {
		return nil
	}
	lost, _ := c.losses(taken, c.Policy.Protects)
	if len(lost) == 0 {
		return c.checkAssumedUnchanged(taken)
	}
	shown := c.allShown(lost)
	files := spelled(argv.Words(shown...), "<the databases>")
	if taken.stash {
		return &Finding{
			fmt.Sprintf("This also takes away the uncommitted records in %s, and whatever is written meanwhile can't be merged with them.", listed(shown)),
			"git stash push -- " + yourFiles + ", or first: git commit -m <message> -- " + files,
		}
	}
	return &Finding{
		fmt.Sprintf("This also rolls back %s, erasing the records that no commit has.", listed(shown)),
		"git restore -- " + yourFiles + ", or first: git commit -m <message> -- " + files,
	}
}

func (c *Case) overwrites(file, source string) *Finding {
	shown := c.shown(file)
	if source == "" || strings.Contains(source, argv.Unknown) {
		source = "HEAD"
	}
	return &Finding{
		fmt.Sprintf("git would overwrite %s, erasing the records that no commit has.", shown),
		fmt.Sprintf("leave it as it is. To read the old version: git show %s > %s. To recover from a loss, first move the file aside, which keeps its bytes",
			argv.Quote(source+":./"+shown), argv.Quote("/tmp/old-"+path.Base(shown))),
	}
}

// mayHoldDatabase is false for a plain file that is no database, which spares asking git.
func (c *Case) mayHoldDatabase(word argv.Word) bool {
	file := argv.Resolve(c.place().dir, word.Text)
	info, err := os.Lstat(file)
	return err != nil || info.IsDir() || c.Policy.Protects(file)
}

// namedDatabase returns a database that the command names and would overwrite, changed or not.
func (c *Case) namedDatabase(taken discard) string {
	where := c.place()
	for _, word := range taken.paths {
		spec := parsePathspec(word.Text)
		file := cmp.Or(spec.path(where), spec.pattern)
		if spec.exclude || !word.Known() || !c.Policy.Protects(file) {
			continue
		}
		isPattern := strings.ContainsAny(spec.pattern, "*?[") && !exists(file)
		switch {
		case c.isMovedAway(file):
		case c.Assume || where.root == "":
			if c.Assume || c.holdsData(file) || !exists(file) && !c.isSurelyAbsent(file) {
				return file
			}
		case isPattern:
			if _, err := c.losses(taken, c.Policy.Protects); err != nil && slices.ContainsFunc(c.glob(where.dir, argv.Word{Text: file, Glob: true}), c.holdsData) {
				return file
			}
		case c.holdsData(file) && c.reachesNamed(taken, file) && !c.recovers(taken.source, file):
			return file
		}
	}
	return ""
}

// isSurelyAbsent is for a command outside any known repository, whose file was not found. In
// a folder that the line names, such as a new clone, there is then nothing to overwrite.
// In an unknown folder it is taken for recovery if the agent's own repository has lost that file.
func (c *Case) isSurelyAbsent(file string) bool {
	start := c.placeOf(c.Start)
	if dir := c.place().dir; dir != "" {
		return dir != start.dir
	}
	file = argv.Resolve(start.root, file)
	return file != "" && !c.holdsData(file) && c.isKept(file) && c.Git.Trouble == nil
}

// recovers reports whether a file with nothing to lose is being brought back from a stash or the reflog.
func (c *Case) recovers(source, file string) bool {
	revision, _, _ := strings.Cut(source, ":")
	name, entry, _ := strings.Cut(strings.TrimPrefix(revision, "refs/"), "@{")
	if name != "stash" && name != "ORIG_HEAD" && (entry == "" || entry[0] < '0' || entry[0] > '9') || !c.canAsk() {
		return false
	}
	changes, err := c.Git.Status(c.place().dir, git.WithIgnored, []string{":(literal)" + file})
	return err == nil && len(changes) == 0
}

// reachesNamed is false when git shows that the command would leave a named file alone.
func (c *Case) reachesNamed(taken discard, file string) bool {
	where := c.place()
	relative := strings.TrimPrefix(file, where.root+"/")
	if taken.stash {
		// A stash leaves an unchanged file as it is, and a changed one is found by its loss.
		_, err := c.losses(taken, c.Policy.Protects)
		return err != nil
	}
	if taken.resolves {
		changes, _ := c.Git.Status(where.dir, git.NoUntracked, c.expanded(taken.paths))
		if slices.Contains(changes, git.Change{Path: relative, Unmerged: true}) {
			return false
		}
	}
	tracked, err := c.Git.Tracked(where.dir, c.expanded(taken.paths))
	return err != nil || slices.Contains(tracked, relative) || taken.source != "" && c.Git.Holds(where.dir, taken.source, relative)
}

// redirectedOver returns the database that `git show REV:file > file` would replace.
func (c *Case) redirectedOver() string {
	if len(c.Overwrites) == 0 || !slices.ContainsFunc(c.Overwrites, c.Policy.Protects) {
		return ""
	}
	call, acts := c.git("show", "cat-file")
	if !acts {
		return ""
	}
	for _, target := range c.Overwrites {
		if path.IsAbs(target) {
			target = path.Join(c.placeOf(path.Dir(target)).dir, path.Base(target))
		}
		if !c.Policy.Protects(target) {
			continue
		}
		sameFile := slices.ContainsFunc(call.Operands, func(word argv.Word) bool {
			_, file, isBlob := strings.Cut(word.Text, ":")
			where := c.place()
			return isBlob && (target == argv.Resolve(cmp.Or(where.root, where.dir), file) || target == file)
		})
		if c.Assume || c.place().root == "" {
			if sameFile {
				return target
			}
		} else if c.holdsData(target) && (sameFile && !c.recovers(call.Operands[0].Text, target) || !sameFile && c.isKept(target)) {
			return target
		}
	}
	return ""
}
