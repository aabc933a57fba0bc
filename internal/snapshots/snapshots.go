// Package snapshots decides which of a project's databases and protected files
// to copy before a program runs that guard can't see into.
//
// It remembers where the files are and how each looked when it was last copied.
// A call with nothing to copy reads one small file, and asks for a few files' times.
package snapshots

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// lockTimeout is how long a call waits for another that is copying the same project.
const lockTimeout = 500 * time.Millisecond

// Project says where to look, and for what. Its paths are absolute, with forward slashes and no links.
type Project struct {
	Root string
	// MaySearch is false for a folder that is no project, such as the home. There only named files are kept.
	MaySearch bool
	// Places are the files and folders that the policy names. They are searched first.
	Places []string
	// Patterns changes whenever Protects does.
	Patterns      string
	Protects      func(file string) bool
	IsDatabase    func(file string) bool
	IsRebuildable func(dir string) bool
}

// Call is the call that is about to run.
type Call struct {
	Conversation string
	Dir          string
	Command      string
	Time         time.Time
	Deadline     time.Time
}

// Keeper keeps the files of one project.
type Keeper struct {
	// Dir holds what is remembered about all projects.
	Dir     string
	Project Project
	// MaxBytes is the most that one Copy takes.
	MaxBytes int64
	// Copy puts files into the store. A pinned copy is a conversation's first.
	Copy func(files []string, pinned bool) error
}

// Keep copies the project's files that are due.
func (k Keeper) Keep(call Call) error {
	stateFile := stateFileFor(k.Dir, k.Project.Root)
	named := k.Project.namedBy(call)
	known := readState(stateFile, k.Project.Root)
	isUrgent := k.mayHaveCopiesDue(known, call, named)
	if !isUrgent && !k.isSearchDue(known, call) {
		return nil
	}

	err := os.MkdirAll(k.Dir, 0o700)
	if err != nil {
		return err
	}
	lock := flock.New(stateFile + lockSuffix)
	defer func() { _ = lock.Close() }()
	isLocked, err := takeLock(lock, isUrgent, call.Deadline)
	if !isLocked {
		// Without an error, another hook is doing this very work.
		return err
	}

	known = readState(stateFile, k.Project.Root)
	if len(known.conversations) == 0 {
		removeOldStates(k.Dir)
	}
	k.search(known, call, named, stateFile+queueSuffix)
	known.join(call)
	known.maxBytes = k.MaxBytes
	copyErr := k.copyDue(known, call)
	return errors.Join(copyErr, known.write(stateFile))
}

func takeLock(lock *flock.Flock, waits bool, deadline time.Time) (bool, error) {
	if !waits {
		return lock.TryLock()
	}
	ctx, cancel := context.WithTimeout(context.Background(), min(lockTimeout, time.Until(deadline)))
	defer cancel()
	isLocked, err := lock.TryLockContext(ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, nil
	}
	return isLocked, err
}

// mayHaveCopiesDue is all the work of an ordinary call. It writes nothing.
func (k Keeper) mayHaveCopiesDue(known *state, call Call, named []string) bool {
	started, isKnown := known.startOf(call)
	if !isKnown || known.patterns != k.Project.Patterns {
		return true
	}
	for _, name := range named {
		if known.find(name) == nil && len(known.files) < MaxFiles {
			return true
		}
	}
	for _, file := range known.files {
		if k.needOf(file, k.look(file.path), started, call.Time) != needsNothing {
			return true
		}
	}
	for _, folder := range known.folders {
		if folder.hasChanged() {
			return true
		}
	}
	return false
}
