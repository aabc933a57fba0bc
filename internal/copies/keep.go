package copies

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"guard/internal/printable"
)

// Request is what one call is about to destroy.
type Request struct {
	Call Call
	// Paths are absolute, with forward slashes and resolved parents. A folder stands only for itself and its mode.
	Paths []string
	InGit []GitFile
	Refs  []Ref
	// MayStay names those of the paths and refs that the call may delete, and otherwise leaves as they are.
	MayStay []string
	// IsDatabase marks databases and protected files, which an undo replaces only when they are named. It may be nil.
	IsDatabase func(file string) bool
	// Snapshot marks a copy made before a program that guard can't see into. These have their own share of the store.
	Snapshot bool
	// Pinned marks a conversation's first snapshot, which later ones don't push out.
	Pinned bool
	// Undoes is set when the call is an undo: the ids of the records that it restores.
	Undoes []string
}

// GitFile is a file whose content the repository at Root holds, and will still hold after the call.
type GitFile struct {
	Path, Root, Blob string
	Mode             fs.FileMode // as git has it. What is kept is the mode on the disk.
}

// NotKeptError says what has no copy. The rest of the request was kept.
type NotKeptError struct {
	Names []string // paths and refs
	Err   error    // the reason for the first of them
}

func (e *NotKeptError) Error() string {
	what := e.Names[0]
	if len(e.Names) > 1 {
		what += fmt.Sprintf(" and %d more", len(e.Names)-1)
	}
	return printable.Line(fmt.Sprintf("no copy was kept of %s: %v", what, e.Err))
}

func (e *NotKeptError) Unwrap() error { return e.Err }

var (
	errTooSlow  = errors.New("copying took too long")
	errTooBig   = errors.New("it is past the limit for one call")
	errDiskFull = errors.New("the disk is nearly full")
	errChanging = errors.New("it kept changing while it was read")
)

// PermissionBits are the parts of a mode that are kept.
const PermissionBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// keeper is one Keep at work.
type keeper struct {
	store    Store
	request  Request
	deadline time.Time
	record   Record
	seen     map[string]bool
	failure  NotKeptError
	files    int   // kept so far
	bytes    int64 // kept so far, new to the store or not
	added    int64 // disk space newly taken
	room     int64 // disk space that could be taken at the start
}

// Keep keeps what it can before the deadline. Its error is a warning that says what was not kept.
func (s Store) Keep(request Request, deadline time.Time) error {
	_, err := s.KeepRecord(request, deadline)
	return err
}

// KeepRecord is Keep, and also returns the record. Its ID is "" when nothing was written.
func (s Store) KeepRecord(request Request, deadline time.Time) (Record, error) {
	if len(request.Paths)+len(request.InGit)+len(request.Refs)+len(request.Undoes) == 0 {
		return Record{}, nil
	}
	if !time.Now().Before(deadline) {
		return Record{}, nothingKept(errTooSlow)
	}
	release, err := s.Hold(deadline)
	if err != nil {
		return Record{}, nothingKept(err)
	}
	k := keeper{store: s, request: request, deadline: deadline, seen: map[string]bool{}, room: room(s.Dir)}
	err = k.keepAll()
	release()
	// An undo holds the store, and must not push out the copies that it is about to restore.
	if len(request.Undoes) == 0 {
		s.sweepIfDue(deadline)
	}
	return k.record, err
}

func nothingKept(err error) error { return fmt.Errorf("no copy was kept: %w", err) }

func (k *keeper) keepAll() error {
	request := k.request
	k.record = Record{
		Time: time.Now(), Call: request.Call,
		Snapshot: request.Snapshot, Pinned: request.Pinned, Undoes: request.Undoes,
	}
	for _, name := range request.MayStay {
		k.record.MayStay = append(k.record.MayStay, Name(name))
	}
	for _, ref := range request.Refs {
		k.note(ref.Name, k.keepRef(ref))
	}
	for _, path := range request.Paths {
		k.note(path, k.keepPath(path))
	}
	for _, file := range request.InGit {
		k.note(file.Path, k.keepGitFile(file))
	}
	if err := k.finish(); err != nil {
		return nothingKept(err)
	}
	if k.failure.Err != nil {
		return &k.failure
	}
	return nil
}

// note remembers a failure, for the warning now and for the undo later.
func (k *keeper) note(name string, err error) {
	if err == nil {
		return
	}
	if k.failure.Err == nil {
		k.failure.Err = Cause(err)
	}
	k.failure.Names = append(k.failure.Names, name)
	k.record.NotKept = append(k.record.NotKept, Name(name))
}

func (k *keeper) finish() error {
	record := k.record
	isEmpty := len(record.Entries)+len(record.Refs)+len(record.Undoes) == 0
	if isEmpty && (record.Snapshot || len(record.NotKept) == 0) {
		return nil
	}
	id, size, err := k.store.writeRecord(record)
	k.store.tally(record.share(), k.added+onDisk(size))
	if err == nil {
		k.record.ID = id
	}
	return err
}

// IsAbsent reports whether an error means that nothing is at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (k *keeper) keepPath(path string) error {
	if time.Now().After(k.deadline) {
		return errTooSlow
	}
	path = databaseOf(path)
	if k.seen[path] {
		return nil
	}
	k.seen[path] = true
	info, err := os.Lstat(path)
	if IsAbsent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	entry := Entry{Path: Name(path), Mode: info.Mode() & PermissionBits}
	switch {
	case info.IsDir():
		entry.Kind = Folder
	case info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(path)
		entry.Kind, entry.Target = Link, Name(target)
	case info.Mode().IsRegular():
		entry.Kind = File
		err = k.keepFile(&entry)
	default:
		return nil
	}
	if err == nil {
		k.record.Entries = append(k.record.Entries, entry)
	}
	return err
}

func (k *keeper) keepFile(entry *Entry) (err error) {
	if k.files >= k.store.Limits.CallFiles {
		return errTooBig
	}
	path := string(entry.Path)
	entry.Database = k.isDatabase(path) || hasSidecars(path)
	if entry.Database {
		entry.Content, entry.Sidecars, err = k.putDatabase(path)
	} else {
		entry.Content, err = k.putFile(path)
	}
	if err == nil {
		k.files++
	}
	return err
}

func (k *keeper) isDatabase(path string) bool {
	return k.request.IsDatabase != nil && k.request.IsDatabase(path)
}

func (k *keeper) keepGitFile(file GitFile) error {
	if k.seen[file.Path] {
		return nil
	}
	// Git holds no database's journal, and of a mode only one bit.
	info, err := os.Lstat(file.Path)
	if err != nil || !info.Mode().IsRegular() || k.isDatabase(file.Path) {
		return k.keepPath(file.Path)
	}
	k.seen[file.Path] = true
	k.record.Entries = append(k.record.Entries, Entry{
		Path: Name(file.Path), Kind: File, Mode: info.Mode() & PermissionBits,
		GitRoot: Name(filepath.ToSlash(file.Root)), GitBlob: file.Blob,
	})
	return nil
}
