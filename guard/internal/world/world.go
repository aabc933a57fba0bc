// Package world holds all that the readers and rules may ask: the files, git,
// the session, and the conversation so far. They never touch the disk themselves.
//
// The hook uses the live world. Documents and examples are judged in an assumed
// one, so that the result is the same in every checkout.
package world

import (
	"time"

	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world/kubeconfig"
	"guard/guard/internal/world/staging"
	"guard/internal/git"
	"guard/internal/process"
)

// World answers questions, and changes nothing. Paths are absolute, with forward slashes.
type World interface {
	Session() *Session

	// Stat describes what a path leads to, and Lstat the path itself, even if it is a link.
	Stat(file string) File
	Lstat(file string) File
	// Real returns a path with its links resolved, or as it is when it does not exist.
	Real(file string) string
	// Spelled returns a path with its names in the disk's own case. It resolves no link.
	Spelled(file string) string
	// ReadDir lists a folder, until the call has read too many entries.
	ReadDir(dir string) []Entry
	// HasEntry reports whether a folder has a name that matches. It does not count against that bound.
	HasEntry(dir string, matches func(name string) bool) bool
	// ReadStart returns the first bytes of a regular file, or "".
	ReadStart(file string, length int64) string
	// ReadFile returns the content of a regular file, unless it is longer than limit.
	ReadFile(file string, limit int64) (content string, ok bool)

	// Root returns the top of the work tree that holds a real folder, or "".
	Root(dir string) string
	// GitDir returns the folder with a work tree's HEAD and index. For a linked one or a submodule, that is not .git.
	GitDir(root string) string
	Git(call git.Invocation) Repository
	// Trouble returns why git could not answer a question, or nil.
	Trouble() error

	// Branch returns the branch that is checked out, or an empty list on a detached HEAD.
	Branch(gitDir string) []string
	// Remotes returns a repository's addresses as host/owner/name.
	Remotes(gitDir string) []string
	// Kubeconfig returns what kubectl makes of some files.
	Kubeconfig(files []string) kubeconfig.Config
	// Getenv returns a variable of the agent's environment, or "".
	Getenv(name string) string
	// Account returns the one that makes the call, as login@host.
	Account() []string
	// Today returns the day of the call, such as 2027-01-15.
	Today() string

	// Processes returns those that run on this machine. Ancestors returns the agent and what has started it.
	Processes() []process.Info
	Ancestors() []process.Info

	// Claims returns what conversations have staged by name in a work tree, oldest first.
	Claims(root string) []staging.Claim

	// DatabasesReplacedByUndo returns the databases with content that `guard undo` would replace, run in dir.
	DatabasesReplacedByUndo(dir string, arguments []string) []string
}

// Session is where an agent makes a call.
type Session struct {
	// Dir is the folder in which the call starts, and Project the one that the agent was started for.
	Dir     string
	Project string
	Home    string
	Paths   paths.System
	// Binary is where guard installs itself, and CopiesDir is its store of copies.
	Binary    string
	CopiesDir string
	// InstallRecords are the files in which an install notes where it has put the binary.
	InstallRecords []string
	// TempDirs are the system's folders for temporary files. The first is the one that programs use.
	TempDirs []string
	// Conversation tells the calls of one conversation from those of others. It is "" when the agent sends no id.
	Conversation string
	// TrustsAnyOwner is set when the agent's environment lets git work in a repository of another user.
	TrustsAnyOwner bool
	// InBackground is set when the agent does not wait for the call to end.
	InBackground bool
	// Getenv looks into the agent's environment. It may be nil.
	Getenv func(name string) string
	// Account returns login@host, or "". It may be nil, and is called only for a rule that asks who.
	Account func() string
	// Assumed is what a world without a disk answers from.
	Assumed Context
	// FromDocument is set when no agent sent the call: it is an example, and may be part of a script.
	FromDocument bool
}

// Kind is what lies at a path.
type Kind int

// The kinds of file.
const (
	Missing Kind = iota
	// Unseen is for a world without a disk, in which any name may be a file with content.
	Unseen
	Regular
	Folder
	Link
	// Special is a device, a pipe or a socket.
	Special
)

// File describes what lies at a path.
type File struct {
	Kind     Kind
	Size     int64
	Modified time.Time
}

// Exists reports whether something is known to be there.
func (f File) Exists() bool { return f.Kind != Missing && f.Kind != Unseen }

// MayHoldData reports whether overwriting the file could lose anything.
func (f File) MayHoldData() bool { return f.Kind == Unseen || f.Kind == Regular && f.Size > 0 }

// Entry is one name in a folder. A link to a folder is not a folder.
type Entry struct {
	Name     string
	IsFolder bool
}

// Repository holds the questions for git. Package git describes each.
type Repository interface {
	Status(untracked git.Untracked, pathspecs []string) ([]git.Change, error)
	Matching(pathspecs []string) ([]string, error)
	TrackedBelow(file string) ([]string, error)
	MatchesNothing(revision string, pathspecs []string) bool
	AssumedUnchanged(pathspecs []string) []git.Blob
	WouldClean(args []string) ([]string, error)
	Setting(key string) string
	Listed(args []string) []string
	Unchanged() []git.StoredFile
	HasOwnCommits() bool
	IgnoresFolder(name string) bool

	Head() string
	Branches() []string
	IsRevision(name string) bool
	Holds(revision, file string) bool
	AddedIn(revision string) []git.Blob
	Differs(blob git.Blob) bool
	Committed(from, to string, since time.Time) ([]string, error)

	Overwritten(branch, revision string) (git.Commits, error)
	Orphaned(remote, branch string, deleted []string) (git.Commits, error)
	OnlyOnRemote(remote string) (git.Commits, error)
}
