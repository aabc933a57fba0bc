package rules

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/git"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
	"guard/guard/internal/shell"
)

// Line is what the rules know about one command line.
type Line struct {
	Commands []*shell.Command
	// Start is the folder that the agent works in.
	Start, Home string
	// Assume replaces the disk with a typical work tree: Start is its top, it
	// has uncommitted work, nothing is staged and no database has changed.
	Assume bool
	Git    git.Client

	effects []effect
	// movedAway holds the files and folders that an earlier mv on the line has taken.
	movedAway map[string]bool
	places    map[string]place
	// entriesRead counts against maxEntries.
	entriesRead int
}

// Case is one command of a line, under the policy that applies where it runs.
type Case struct {
	*Line
	*shell.Command
	Policy *policy.Policy
}

// place is a real directory and the top of its work tree. Either is "" when unknown.
type place struct{ dir, root string }

func (l *Line) placeOf(dir string) place {
	if l.Assume {
		if argv.Within(l.Start, dir) {
			return place{dir, l.Start}
		}
		return place{dir: dir}
	}
	found, known := l.places[dir]
	if !known {
		found.dir = repo.Real(dir)
		found.root = repo.Root(found.dir)
		l.remember(dir, found)
	}
	return found
}

func (l *Line) remember(dir string, found place) {
	if l.places == nil {
		l.places = map[string]place{}
	}
	l.places[dir] = found
}

func (c *Case) place() place {
	here := c.placeOf(c.Dir)
	if tree, moved := c.Getenv("GIT_WORK_TREE"); moved && c.Name == "git" {
		if top := c.placeOf(argv.Resolve(c.Dir, tree)).dir; !argv.Within(top, here.dir) {
			return place{dir: top}
		} else if top != here.root {
			return place{dir: here.dir}
		}
	}
	if gitDir, moved := c.Getenv("GIT_DIR"); moved && argv.Resolve(here.dir, gitDir) != here.root+"/.git" {
		return place{dir: here.dir}
	}
	return here
}

// canAsk reports whether git can be asked about the work tree that the command is in.
func (c *Case) canAsk() bool { return !c.Assume && c.Git.Trouble == nil && c.place().root != "" }

// holdsData reports whether a file has content to lose.
func (l *Line) holdsData(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0 && !l.isMovedAway(file)
}

func (l *Line) isMovedAway(file string) bool {
	for ; len(l.movedAway) > 0 && file != path.Dir(file); file = path.Dir(file) {
		if l.movedAway[file] {
			return true
		}
	}
	return false
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}

// shown returns a file's path as the agent would type it.
func (c *Case) shown(file string) string {
	if relative, err := filepath.Rel(c.placeOf(c.Start).dir, file); err == nil && !strings.HasPrefix(relative, "../../..") {
		return filepath.ToSlash(relative)
	}
	return file
}

func (c *Case) allShown(files []string) []string {
	shown := make([]string, len(files))
	for i, file := range files {
		shown[i] = c.shown(file)
	}
	return shown
}

// maxEntries bounds the directory entries that globs and walks read for one line.
const maxEntries = 50_000

func (l *Line) readDir(dir string) []os.DirEntry {
	if l.Assume || l.entriesRead > maxEntries {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	l.entriesRead += len(entries) + 1
	return entries
}

// expanded returns the known words after the shell's globbing.
func (c *Case) expanded(words []argv.Word) []string { return c.expandedIn(c.ShellDir, words) }

func (l *Line) expandedIn(dir string, words []argv.Word) []string {
	var texts []string
	for _, word := range words {
		if !word.Known() || word.Text == "" {
			continue
		}
		if matches := l.glob(dir, word); len(matches) > 0 {
			texts = append(texts, matches...)
		} else {
			texts = append(texts, word.Text)
		}
	}
	return texts
}

func (l *Line) glob(dir string, word argv.Word) []string {
	if !word.Glob || argv.Resolve(dir, word.Text) == "" {
		return nil
	}
	prefixes := []string{""}
	for segment := range strings.SplitAfterSeq(word.Text, "/") {
		name := strings.TrimSuffix(segment, "/")
		var next []string
		for _, prefix := range prefixes {
			if !strings.ContainsAny(name, "*?[") {
				next = append(next, prefix+segment)
				continue
			}
			for _, entry := range l.readDir(argv.Resolve(dir, prefix+".")) {
				if matchesName(name, entry.Name()) && (entry.Name()[0] != '.' || name[0] == '.') {
					next = append(next, prefix+entry.Name()+segment[len(name):])
				}
			}
		}
		prefixes = next
	}
	return slices.DeleteFunc(prefixes, func(match string) bool {
		return !exists(argv.Resolve(dir, match) + match[len(strings.TrimSuffix(match, "/")):])
	})
}

func matchesName(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return matched
}

// filesBelow lists the files at or below a path.
func (l *Line) filesBelow(dir string) []string {
	files := []string{dir}
	for _, entry := range l.readDir(dir) {
		if entry.IsDir() {
			files = append(files, l.filesBelow(path.Join(dir, entry.Name()))...)
		} else {
			files = append(files, path.Join(dir, entry.Name()))
		}
	}
	return files
}
