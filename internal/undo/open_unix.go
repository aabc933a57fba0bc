//go:build unix

package undo

import (
	"slices"
	"syscall"

	"guard/internal/copies"
)

func isAnyOpen(files []string) bool {
	return slices.ContainsFunc(files, isLocked) || isAnyListed(files)
}

// isLocked sees SQLite's locks, also those of another user's process or a container's, which no listing shows.
func isLocked(file string) bool {
	opened, _, err := copies.OpenRegular(file)
	if err != nil {
		return false
	}
	defer opened.Close()
	wholeFile := syscall.Flock_t{Type: syscall.F_WRLCK}
	err = syscall.FcntlFlock(opened.Fd(), syscall.F_GETLK, &wholeFile)
	return err == nil && wholeFile.Type != syscall.F_UNLCK
}
