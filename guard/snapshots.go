package guard

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"guard/guard/internal/argv"
	"guard/guard/internal/paths"
	"guard/guard/internal/plan"
	"guard/guard/internal/policy"
	"guard/guard/internal/repo"
	"guard/internal/copies"
	"guard/internal/snapshots"
)

// keepDatabases copies the project's databases and protected files, if they have changed.
// It is for a call with programs that guard can't see into. Its error is a warning.
func (w Workstation) keepDatabases(
	call copies.Call, programs []*plan.Command, applies *policy.Policy, store copies.Store, deadline time.Time,
) error {
	if store.Dir == "" || !filepath.IsAbs(call.Dir) {
		return nil
	}
	dir := filepath.ToSlash(call.Dir)
	if dir != call.Project {
		dir = repo.Real(dir)
	}
	keeper := snapshots.Keeper{
		Dir:      store.SnapshotsDir(),
		Project:  w.snapshotProject(cmp.Or(call.Project, dir), dir, applies),
		MaxBytes: store.Limits.CallBytes,
		Copy: func(files []string, pinned bool) error {
			call.Summary = summary(programs)
			return store.Keep(copies.Request{
				Call: call, Paths: files, IsDatabase: applies.Protects, Snapshot: true, Pinned: pinned,
			}, deadline)
		},
	}
	return keeper.Keep(snapshots.Call{
		Conversation: call.Conversation,
		Dir:          dir,
		Command:      givenTo(programs),
		Time:         time.Now(),
		Deadline:     deadline,
	})
}

// givenTo returns all that programs are given, in full and unmasked. It is searched and never stored.
func givenTo(commands []*plan.Command) string {
	var texts []string
	for _, command := range commands {
		texts = append(texts, argv.Texts(command.Args)...)
		texts = append(texts, command.Env...)
		texts = append(texts, command.Streams.Stdin)
	}
	return strings.Join(texts, "\n")
}

func (w Workstation) snapshotProject(root, dir string, applies *policy.Policy) snapshots.Project {
	home := repo.Real(filepath.ToSlash(w.Home))
	isProject := func(folder string) bool { return !paths.Within(folder, home) && !isTopOfDisk(folder) }
	if !isProject(root) {
		// A repository of dotfiles does not make the whole home one project.
		root = dir
	}
	return snapshots.Project{
		Root:          root,
		MaySearch:     isProject(root),
		Places:        applies.NamedPlaces(root),
		Patterns:      applies.ProtectPatterns(),
		Protects:      applies.Protects,
		IsDatabase:    policy.IsDatabase,
		IsRebuildable: func(folder string) bool { return applies.IsRebuildable(folder) || holdsNoOwnData(folder) },
	}
}

func isTopOfDisk(folder string) bool {
	return strings.Trim(folder[len(filepath.VolumeName(folder)):], "/") == ""
}

// holdsNoOwnData reports whether a folder is git's, or holds dependencies or a cache.
// Build output does not count: a program often makes its database beside itself, as in bin/Debug/app.db.
func holdsNoOwnData(folder string) bool {
	switch path.Base(folder) {
	case ".git", "node_modules", "__pycache__":
		return true
	}
	for _, marker := range []string{"CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"} {
		_, err := os.Lstat(paths.Join(folder, marker))
		if err == nil {
			return true
		}
	}
	return false
}
