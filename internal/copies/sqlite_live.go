package copies

import (
	"os"

	"guard/internal/stamp"
)

// The bytes that SQLite locks: https://sqlite.org/lockingv3.html and https://sqlite.org/walformat.html.
const (
	// In the main file, a writer locks pendingByte to keep new readers out, and then all of the readers' range.
	pendingByte  = 1 << 30
	readersStart = pendingByte + 2
	readersSize  = 510
	// In the "-shm" file, a reader that uses only the main file locks this byte, and checkpoints leave that file alone.
	firstReaderByte = 123
)

// liveDatabase is a SQLite database that other processes may be writing.
type liveDatabase struct {
	path string
	file *os.File
	// index is the "-shm" file, while checkpoints are paused.
	index *os.File
	// isShared is set while the main file is locked for reading.
	isShared bool
}

// pauseCheckpoints keeps the log from starting over again and again. Writers go on appending to it.
func (d *liveDatabase) pauseCheckpoints() {
	if d.index != nil {
		return
	}
	index, _, err := OpenRegular(d.path + "-shm")
	if err != nil {
		return
	}
	if !tryReadLock(index, firstReaderByte, 1) {
		_ = index.Close()
		return
	}
	d.index = index
}

// share tries to take the lock of an ordinary reader. In rollback mode, a commit has to wait for it.
// In WAL mode, it keeps the last connection from deleting the log as it closes.
func (d *liveDatabase) share() {
	if !tryReadLock(d.file, pendingByte, 1) {
		return
	}
	d.isShared = tryReadLock(d.file, readersStart, readersSize)
	releaseLock(d.file, pendingByte, 1)
	// The "-shm" file may have been replaced before now.
	d.resumeCheckpoints()
	d.pauseCheckpoints()
}

func (d *liveDatabase) resumeCheckpoints() {
	if d.index != nil {
		_ = d.index.Close()
		d.index = nil
	}
}

func (d *liveDatabase) unlock() {
	d.resumeCheckpoints()
	releaseLock(d.file, readersStart, readersSize)
	d.isShared = false
}

// mark holds what changes whenever a copy in progress is spoilt.
type mark struct {
	stamp stamp.Stamp
	// header is the main file's, with its count of commits.
	header [100]byte
	// logHeader has new random bytes each time that the log starts over.
	logHeader [32]byte
	// journalHeader has new random bytes in each transaction.
	journalHeader [28]byte
	// isWriting is set while another process may write to the main file.
	isWriting bool
}

func (d *liveDatabase) mark() (found mark) {
	found.stamp = stamp.Of(d.path)
	found.isWriting = isWriteLocked(d.file, readersStart, readersSize)
	_, _ = d.file.ReadAt(found.header[:], 0) // What can't be read stays zero.
	readStart(d.path+"-wal", found.logHeader[:])
	readStart(d.path+"-journal", found.journalHeader[:])
	if found.journalHeader[0] == 0 {
		// SQLite writes the first bytes just before it touches the main file. Until then the journal is no matter.
		clear(found.journalHeader[:])
	}
	return found
}

func readStart(path string, start []byte) {
	file, _, err := OpenRegular(path)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.ReadAt(start, 0) // What can't be read stays zero.
}

func (m mark) hasLog() bool { return m.logHeader[0] != 0 }

func (m mark) equals(other mark) bool {
	if m.hasLog() {
		// Until the log starts over, it holds every page that a checkpoint writes to the main file.
		return m.logHeader == other.logHeader && m.stamp.Inode == other.stamp.Inode
	}
	return m == other
}

// reliesOnStamp is set when a write could show in nothing but the main file's times.
func (m mark) reliesOnStamp() bool {
	const versionOffset, walVersion = 18, 2
	hasJournal := m.journalHeader[0] != 0
	return !m.hasLog() && !hasJournal && (m.isWriting || m.header[versionOffset] == walVersion)
}
