package undo

import (
	"os"
	"path/filepath"
	"slices"
)

// isAnyListed looks at the open files of every process that this user may inspect.
// It compares names, because a stat could hang on another process's dead network mount.
func isAnyListed(files []string) bool {
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // Only a wrong pattern fails.
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		file, err := os.Readlink(descriptor)
		return err == nil && slices.Contains(files, file)
	})
}
