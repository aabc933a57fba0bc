//go:build unix

package copies

import (
	"os"
	"syscall"
)

// tryReadLock takes a POSIX lock on some bytes, and never waits. Closing the file gives it up.
func tryReadLock(file *os.File, start, size int64) bool {
	lock := syscall.Flock_t{Type: syscall.F_RDLCK, Start: start, Len: size}
	return syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &lock) == nil
}

func releaseLock(file *os.File, start, size int64) {
	lock := syscall.Flock_t{Type: syscall.F_UNLCK, Start: start, Len: size}
	_ = syscall.FcntlFlock(file.Fd(), syscall.F_SETLK, &lock) // Closing the file follows soon.
}

// isWriteLocked reports whether another process has some of the bytes to itself.
func isWriteLocked(file *os.File, start, size int64) bool {
	lock := syscall.Flock_t{Type: syscall.F_RDLCK, Start: start, Len: size}
	err := syscall.FcntlFlock(file.Fd(), syscall.F_GETLK, &lock)
	return err == nil && lock.Type != syscall.F_UNLCK
}
