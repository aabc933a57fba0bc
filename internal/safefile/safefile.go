// Package safefile replaces files so that a crash, a full disk or another
// writer leaves either the old content or the new.
package safefile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/robustio"

	"guard/internal/rootonly"
)

// MaxSize is the largest settings file that is read.
const MaxSize = 16 << 20

// ErrChanged means that another program wrote the file after it was read.
var ErrChanged = errors.New("another program keeps changing it; close the agent and try again")

// Read returns nil for a file that does not exist, and an empty slice for an empty one.
func Read(name string) ([]byte, error) { return ReadUpTo(name, MaxSize) }

// ReadUpTo is Read with another limit, in bytes.
func ReadUpTo(name string, limit int64) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("it can't be read (%w); check its folder's permissions", errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file; move it away")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d MiB; shorten it", limit>>20)
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("it can't be read (%w); check its permissions", errors.Unwrap(err))
	}
	return data, nil
}

// Same compares contents as Read returns them, where a missing file is not an empty one.
func Same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// Destination follows symbolic links, also one whose target does not exist yet.
func Destination(name string) string {
	for range 40 {
		if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
			name = filepath.Join(dir, filepath.Base(name))
		}
		target, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(name), target)
		}
		name = target
	}
	return name
}

// Writable explains why an existing file must be left alone, which a rename would not notice.
func Writable(name string) error {
	info, err := os.Stat(name)
	if err != nil {
		return nil //nolint:nilerr // A missing file is created, and that reports its own errors.
	}
	if info.Mode().Perm()&0o200 == 0 || !mayWrite(name) {
		return errors.New("it is read-only; make it writable (chmod u+w), or add the hook where the file is generated")
	}
	return nil
}

// Write replaces a file, keeping its links, mode and owner. A new file gets mode.
func Write(name string, data []byte, mode fs.FileMode) error {
	return write(Destination(name), data, mode, func() error { return nil })
}

// WriteFile is Write with an *Error, for a caller that does not name the file in its own message.
func WriteFile(name string, data []byte, mode fs.FileMode) error {
	err := Write(name, data, mode)
	if err != nil {
		return &Error{File: name, Err: err}
	}
	return nil
}

// WriteStream is WriteFile for content that is too large to hold in memory. If fill fails, the file stays as it was.
func WriteStream(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	destination := Destination(name)
	existing, _ := os.Stat(destination) // There may be none.
	err := replace(destination, fill, mode, existing, func() error { return nil })
	if err != nil {
		return &Error{File: name, Err: err}
	}
	return nil
}

// Swap is Write for a file that must still hold what was read. Nil content removes it.
func Swap(name string, read, content []byte, mode fs.FileMode) error {
	name = Destination(name)
	unchanged := func() error {
		now, err := Read(name)
		if err == nil && !Same(now, read) {
			return ErrChanged
		}
		return err
	}
	if content != nil {
		return write(name, content, mode, unchanged)
	}
	if err := unchanged(); err != nil {
		return err
	}
	return os.Remove(name)
}

// Overwrite replaces whatever is at name, a link included, with a file of exactly this mode.
func Overwrite(name string, data []byte, mode fs.FileMode) error {
	return replace(name, inPieces(data), mode, nil, func() error { return nil })
}

func write(name string, data []byte, mode fs.FileMode, ready func() error) error {
	existing, _ := os.Stat(name) // There may be none.
	return replace(name, inPieces(data), mode, existing, ready)
}

func replace(
	name string, fill func(io.Writer) error, mode fs.FileMode, existing fs.FileInfo, ready func() error,
) (err error) {
	// Writers hold a lock, so one name is enough, and a killed writer's leftover is reused.
	staged := filepath.Join(filepath.Dir(name), "."+filepath.Base(name)+".guard-new")
	_ = os.Remove(staged)
	file, err := create(staged, mode)
	if existing != nil {
		mode = existing.Mode().Perm()
	}
	if err != nil {
		return explained(err)
	}
	defer func() {
		if err != nil {
			_ = os.Remove(staged)
		}
	}()
	for _, step := range []error{fill(file), adoptOwner(staged, existing), file.Chmod(mode), file.Sync(), file.Close()} {
		if step != nil {
			return explained(step)
		}
	}
	if err = ready(); err != nil {
		return err
	}
	// Windows refuses for as long as someone is reading the old file.
	if err = robustio.Rename(staged, name); err != nil {
		return explained(err)
	}
	SyncDir(filepath.Dir(name))
	return nil
}

// create makes a new file. Windows ignores a mode, so there a secret needs an access list of its own.
func create(name string, mode fs.FileMode) (*os.File, error) {
	if mode&0o044 == 0 {
		return rootonly.CreateSecret(name)
	}
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}

// inPieces keeps the hook small: Linux caches one large write in large blocks,
// and maps whole ones into every process that runs the file.
func inPieces(data []byte) func(io.Writer) error {
	return func(file io.Writer) error {
		for piece := range slices.Chunk(data, 64<<10) {
			_, err := file.Write(piece)
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func explained(err error) error {
	cause := errors.Unwrap(err)
	if cause == nil {
		cause = err
	}
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("it can't be written (%w); check who owns it and its folder", cause)
	}
	if errors.Is(err, syscall.EBUSY) {
		return errors.New("it is mounted on its own, so it can't be replaced safely; mount its folder instead")
	}
	return fmt.Errorf("it can't be written (%w); free some space or make its folder writable", cause)
}

// SyncDir makes a rename durable where the system can.
func SyncDir(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// MissingDirs lists the folders that MakeDirs would create, outermost first.
func MissingDirs(dir string) []string {
	if _, err := os.Lstat(dir); err == nil || filepath.Dir(dir) == dir {
		return nil
	}
	return append(MissingDirs(filepath.Dir(dir)), dir)
}

// MakeDirs creates folders with this mode whatever the umask, owned like their parent.
func MakeDirs(dir string, mode fs.FileMode) error {
	for _, missing := range MissingDirs(dir) {
		if err := os.Mkdir(missing, mode); err != nil && !errors.Is(err, fs.ErrExist) {
			return explained(err)
		}
		if err := errors.Join(os.Chmod(missing, mode), adoptOwner(missing, nil)); err != nil {
			return err
		}
	}
	return nil
}

// MakeSystemDirs creates folders that every user can read, and only root can change.
func MakeSystemDirs(dir string) error {
	for _, missing := range MissingDirs(dir) {
		err := rootonly.Mkdir(missing)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return explained(err)
		}
	}
	return nil
}

// Lock waits for exclusive use of a lock file, and returns what gives it up.
func Lock(name string, timeout time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	for {
		if err := MakeDirs(filepath.Dir(name), 0o700); err != nil {
			return nil, &Error{File: filepath.Dir(name), Err: err}
		}
		lock := flock.New(name)
		if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); ctx.Err() != nil {
			_ = lock.Close()
			return nil, &LockedError{File: name, Timeout: timeout}
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		// An uninstall removes the lock file, and a lock on a removed file excludes nobody.
		held, heldErr := lock.Stat()
		if current, err := os.Stat(name); heldErr == nil && err == nil && os.SameFile(held, current) {
			_ = adoptOwner(name, nil)
			heldLocks.Store(name, lock)
			return func() {
				heldLocks.CompareAndDelete(name, lock)
				_ = lock.Close()
			}, nil
		}
		_ = lock.Close()
	}
}

// heldLocks has the *flock.Flock of each lock file that this process holds.
var heldLocks sync.Map

// RemoveLock deletes a lock file, which ends this process's hold on it.
func RemoveLock(name string) error {
	// Windows can't delete an open file. Elsewhere the hold must outlast the name, or another could take it in between.
	lock, isHeld := heldLocks.Load(name)
	if isHeld && runtime.GOOS == "windows" {
		_ = lock.(*flock.Flock).Close()
	}
	return os.Remove(name)
}

// CanCreateIn reports whether files can be created in an existing folder.
func CanCreateIn(dir string) bool { return mayWrite(dir) }
