package world

import (
	"errors"
	"path/filepath"
	"strings"
	"time"

	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world/staging"
	"guard/internal/copies"
	"guard/internal/git"
	"guard/internal/places"
)

// Assumed is a typical work tree, with no disk behind it. The session's project is
// its top. It has an edited and an untracked file, nothing is staged, and no
// database has changed. A file that a command names exists and is tracked.
type Assumed struct {
	session Session
}

// The uncommitted work in the assumed tree.
const (
	editedFile    = "an edited file"
	untrackedFile = "an untracked file"
)

// NewAssumed returns the assumed world of a project at root.
func NewAssumed(root, home string) *Assumed {
	session := Session{Dir: root, Project: root, Home: home, TempDirs: []string{"/tmp"}, FromDocument: true}
	session.Binary = paths.Join(home, places.Binary)
	session.CopiesDir = filepath.ToSlash(copies.Dir(home))
	return &Assumed{session: session}
}

func (w *Assumed) Session() *Session                     { return &w.session }
func (w *Assumed) Stat(string) File                      { return File{Kind: Unseen} }
func (w *Assumed) Lstat(string) File                     { return File{Kind: Unseen} }
func (w *Assumed) Real(file string) string               { return file }
func (w *Assumed) Spelled(file string) string            { return file }
func (w *Assumed) ReadDir(string) []Entry                { return nil }
func (w *Assumed) ReadFile(string, int64) (string, bool) { return "", false }
func (w *Assumed) ReadStart(string, int64) string        { return "" }
func (w *Assumed) Trouble() error                        { return nil }
func (w *Assumed) Claims(string) []staging.Claim         { return nil }

func (w *Assumed) HasEntry(string, func(string) bool) bool { return false }

func (w *Assumed) Root(dir string) string {
	if paths.Within(w.session.Project, dir) {
		return w.session.Project
	}
	return ""
}

func (w *Assumed) Git(call git.Invocation) Repository { return assumedRepository{call} }

type assumedRepository struct {
	call git.Invocation
}

// Status finds the uncommitted work under any pathspec: nothing says where it is.
func (r assumedRepository) Status(untracked git.Untracked, _ []string) ([]git.Change, error) {
	changes := []git.Change{{Path: editedFile, Unstaged: true}}
	if untracked != git.NoUntracked {
		changes = append(changes, git.Change{Path: untrackedFile, Untracked: true})
	}
	return changes, nil
}

func (r assumedRepository) Matching(pathspecs []string) ([]string, error) {
	files := make([]string, len(pathspecs))
	for i, spec := range pathspecs {
		files[i] = strings.TrimPrefix(paths.Resolve(r.call.Dir, spec), r.call.Root+"/")
	}
	return files, nil
}

func (r assumedRepository) WouldClean([]string) ([]string, error) {
	return []string{paths.Join(r.call.Root, untrackedFile)}, nil
}

// TrackedBelow finds nothing: a document that deletes test.db means a file of its own.
func (r assumedRepository) TrackedBelow(string) ([]string, error) { return nil, nil }

func (r assumedRepository) MatchesNothing(string, []string) bool { return false }
func (r assumedRepository) AssumedUnchanged([]string) []git.Blob { return nil }
func (r assumedRepository) Setting(string) string                { return "" }
func (r assumedRepository) Head() string                         { return "" }
func (r assumedRepository) IsRevision(string) bool               { return false }
func (r assumedRepository) Holds(string, string) bool            { return true }
func (r assumedRepository) AddedIn(string) []git.Blob            { return nil }
func (r assumedRepository) Differs(git.Blob) bool                { return false }

func (r assumedRepository) Committed(string, string, time.Time) ([]string, error) { return nil, nil }

// Nothing is assumed about remotes, not even that the repository does not know them.
func (r assumedRepository) Overwritten(string, string) (git.Commits, error) { return noRemotes() }
func (r assumedRepository) OnlyOnRemote(string) (git.Commits, error)        { return noRemotes() }

func (r assumedRepository) Orphaned(string, string, []string) (git.Commits, error) {
	return noRemotes()
}

func noRemotes() (git.Commits, error) { return git.Commits{}, errors.ErrUnsupported }

func (r assumedRepository) Listed([]string) []string    { return nil }
func (r assumedRepository) Unchanged() []git.StoredFile { return nil }
func (r assumedRepository) HasOwnCommits() bool         { return false }
func (r assumedRepository) IgnoresFolder(string) bool   { return false }
func (r assumedRepository) Branches() []string          { return nil }
