package copies

import (
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"guard/internal/stamp"
)

// SidecarSuffixes end the names of the files that SQLite keeps beside a database.
// An undo removes those that it finds, and then restores those that the entry has.
var SidecarSuffixes = []string{"-wal", "-journal", "-shm"}

// isSQLite reports whether a regular file starts as a SQLite database does.
func isSQLite(path string) bool {
	const magic = "SQLite format 3\x00"
	file, _, err := OpenRegular(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = file.ReadAt(start, 0)
	return err == nil && string(start) == magic
}

// databaseOf returns the database that a sidecar belongs to, and any other path as it is.
// A journal means nothing without its database, so the two are kept and restored as one.
func databaseOf(path string) string {
	for _, suffix := range SidecarSuffixes {
		database, isSidecar := strings.CutSuffix(path, suffix)
		if isSidecar && isSQLite(database) {
			return database
		}
	}
	return path
}

// hasSidecars reports whether a SQLite database has a journal beside it, whatever it is called.
func hasSidecars(path string) bool {
	for _, suffix := range SidecarSuffixes {
		if _, err := os.Lstat(path + suffix); err == nil {
			return isSQLite(path)
		}
	}
	return false
}

// A SQLite database is copied as a crash would leave it: the main file first, and then its log or journal.
// SQLite recovers the committed rows from those when it next opens them. The "-shm" file is only an index of
// the log, which SQLite rebuilds, so it is not kept. https://sqlite.org/fileformat.html describes the files.
//
// A copy counts only if the database's mark is the same before and after it. Locks merely make that likely, so
// the copy is right where they don't work: on Windows, or when this process drops them by closing another handle.

const (
	// politeTime is how long a busy database is tried without the lock that can make a writer wait.
	politeTime = 250 * time.Millisecond
	// maxLockTime is the longest that this lock is held.
	maxLockTime = time.Second
)

// putDatabase copies a database or a protected file, with its sidecars.
func (k *keeper) putDatabase(path string) (Content, []Sidecar, error) {
	if !isSQLite(path) {
		content, err := k.putFile(path)
		return content, nil, err
	}
	file, _, err := OpenRegular(path)
	if err != nil {
		return Content{}, nil, err
	}
	defer file.Close()
	staged, err := k.stageSteady(&liveDatabase{path: path, file: file})
	defer func() { removeStaged(staged) }()
	if err != nil {
		return Content{}, nil, err
	}

	var kept []Sidecar
	for _, part := range staged {
		content, err := k.commitPart(part)
		if err != nil {
			return Content{}, nil, err
		}
		kept = append(kept, Sidecar{Suffix: part.suffix, Content: content})
	}
	return kept[0].Content, kept[1:], nil
}

// stageSteady tries until it has a copy of one moment. The main file comes first in the result.
func (k *keeper) stageSteady(database *liveDatabase) ([]stagedPart, error) {
	defer database.unlock()
	deadline := k.deadline
	politeEnd := time.Now().Add(politeTime)
	for time.Now().Before(deadline) {
		database.pauseCheckpoints()
		if !database.isShared && time.Now().After(politeEnd) {
			database.share()
		}
		if database.isShared && time.Until(deadline) > maxLockTime {
			deadline = time.Now().Add(maxLockTime)
		}
		staged, err := k.stageOnce(database, deadline)
		if !errors.Is(err, errChanging) {
			return staged, err
		}
		time.Sleep(time.Millisecond)
	}
	return nil, errChanging
}

func (k *keeper) stageOnce(database *liveDatabase, deadline time.Time) (staged []stagedPart, err error) {
	defer func() {
		if err != nil {
			removeStaged(staged)
		}
	}()
	before := database.mark()
	if before.reliesOnStamp() {
		// After this wait, any write gives the file another stamp.
		time.Sleep(min(stamp.Tick, stamp.Tick-time.Since(before.stamp.Changed)))
	}
	check := func() error {
		switch {
		case !database.mark().equals(before):
			return errChanging
		case time.Now().After(deadline):
			return errTooSlow
		}
		return nil
	}

	main, err := k.stagePart(database.file, "", 0, check)
	if err != nil {
		return nil, err
	}
	staged = append(staged, main)
	for _, suffix := range []string{"-wal", "-journal"} {
		file, _, err := OpenRegular(database.path + suffix)
		if IsAbsent(err) {
			continue
		}
		if err != nil {
			return staged, err
		}
		part, err := k.stagePart(file, suffix, main.size, check)
		_ = file.Close()
		if err != nil {
			return staged, err
		}
		staged = append(staged, part)
	}
	return staged, check()
}

// stagedPart is one of a database's files in the staging folder.
type stagedPart struct {
	suffix string
	path   string
	size   int64
}

func removeStaged(parts []stagedPart) {
	for _, part := range parts {
		_ = os.Remove(part.path) // A part that was committed is no longer there.
	}
}

// stagePart clones or copies a file without hashing it, since the faster it is, the rarer a write in between.
// The check runs between pieces, and ends the copy with its error.
func (k *keeper) stagePart(file *os.File, suffix string, stagedBytes int64, check func() error) (stagedPart, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return stagedPart{}, err
	}
	err = k.admit(stagedBytes + size)
	if err != nil {
		return stagedPart{}, err
	}
	part := stagedPart{suffix: suffix, path: k.store.stagingPath(), size: size}
	if clone(file, part.path) == nil {
		return part, nil
	}
	err = copyInPieces(part.path, file, size, check)
	if err != nil {
		_ = os.Remove(part.path)
	}
	return part, err
}

func copyInPieces(path string, source *os.File, size int64, check func() error) error {
	const piece = 4 << 20
	destination, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = source.Seek(0, io.SeekStart)
	for left := size; left > 0 && err == nil; left -= piece {
		_, err = io.CopyN(destination, source, min(left, piece))
		if err == nil && left > piece {
			err = check()
		}
	}
	if errors.Is(err, io.EOF) {
		err = errChanging
	}
	return errors.Join(err, destination.Close())
}

func (k *keeper) commitPart(part stagedPart) (Content, error) {
	file, info, err := OpenRegular(part.path)
	if err != nil {
		return Content{}, err
	}
	content, err := Digest(io.Discard, k.timed(file, info.Size()))
	_ = file.Close()
	if err != nil {
		return Content{}, err
	}
	return content, k.commit(part.path, content)
}
