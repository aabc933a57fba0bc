// Package copies is the store of what calls were about to destroy.
//
// A record describes one call, and names contents by their SHA-256. Contents are written first and the record last,
// each by a rename, so a killed process leaves only files that nothing names. The next sweep removes those.
package copies

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// formatFolder holds format 1. A later format gets a folder beside it, so that no release misreads another's files.
const formatFolder = "v1"

// The folders inside formatFolder.
const (
	recordsFolder  = "records"
	contentsFolder = "contents"
	stagingFolder  = "staging"
)

const cacheTag = "Signature: 8a477f597d28d172789f06886806bc55\n" +
	"# These are guard's copies. They can hold deleted secrets, so backups should leave them out.\n"

// Limits bounds one call and the whole store.
type Limits struct {
	CallBytes  int64
	CallFiles  int
	StoreBytes int64
	MaxAge     time.Duration
}

// DefaultLimits returns the limits in force when no policy changes them.
func DefaultLimits() Limits {
	return Limits{CallBytes: 256 << 20, CallFiles: 20_000, StoreBytes: 2 << 30, MaxAge: 7 * 24 * time.Hour}
}

// NoLimits leaves only the disk's free space as a bound.
func NoLimits() Limits {
	return Limits{CallBytes: math.MaxInt64, CallFiles: math.MaxInt, StoreBytes: math.MaxInt64, MaxAge: math.MaxInt64}
}

// Dir returns where a person's store is, or "" when the home is unknown.
// It is beside the state folder, because the first release's uninstall empties that.
func Dir(home string) string {
	if home == "" {
		return ""
	}
	return filepath.Join(home, ".local", "state", "guard-copies")
}

// Store is a folder of copies. The first Keep creates it.
type Store struct {
	Dir    string
	Limits Limits
}

var (
	errNoHome = errors.New("the home folder is unknown")
	errBusy   = errors.New("another guard is tidying the copies")
)

func (s Store) path(names ...string) string {
	return filepath.Join(s.Dir, formatFolder, filepath.Join(names...))
}

// SnapshotsDir holds the lists of the projects' databases, with what was last copied.
func (s Store) SnapshotsDir() string { return s.path("snapshots") }

// create makes the store's folders and marks, and replaces any that someone has removed.
func (s Store) create() error {
	if s.Dir == "" {
		return errNoHome
	}
	for _, folder := range []string{recordsFolder, contentsFolder, stagingFolder} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	tag := filepath.Join(s.Dir, "CACHEDIR.TAG")
	info, err := os.Lstat(tag)
	if err == nil && info.Size() > 0 {
		return nil
	}
	excludeFromBackups(s.Dir)
	return errors.Join(os.Chmod(s.Dir, 0o700), os.WriteFile(tag, []byte(cacheTag), 0o600))
}

// Exists reports whether anything was ever kept.
func (s Store) Exists() bool {
	_, err := os.Lstat(s.Dir)
	return err == nil
}

// Purge deletes the store. If its folder is a link, the copies behind the link go too.
func (s Store) Purge() error {
	if s.Dir == "" {
		return errNoHome
	}
	return errors.Join(os.RemoveAll(s.path()), os.RemoveAll(s.Dir))
}

// Hold keeps sweeps away until release is called. Any number of processes can hold the store at once.
func (s Store) Hold(deadline time.Time) (release func(), err error) {
	if err := s.create(); err != nil {
		return nil, err
	}
	lock := flock.New(s.path("lock"))
	return acquire(lock, lock.TryRLockContext, deadline)
}

// holdAlone waits until nobody else holds the store.
func (s Store) holdAlone(deadline time.Time) (release func(), err error) {
	lock := flock.New(s.path("lock"))
	return acquire(lock, lock.TryLockContext, deadline)
}

type lockAttempt func(ctx context.Context, retryDelay time.Duration) (bool, error)

func acquire(lock *flock.Flock, attempt lockAttempt, deadline time.Time) (release func(), err error) {
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	_, err = attempt(ctx, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errBusy
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Cause strips the operation and path from a file error, for a message that names the file itself.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	if linkError, ok := errors.AsType[*os.LinkError](err); ok {
		return linkError.Err
	}
	return err
}
