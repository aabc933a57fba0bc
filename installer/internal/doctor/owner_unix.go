//go:build unix

package doctor

import (
	"os"
	"syscall"
)

// onlyRootWrites reports whether root owns a path, and nobody else may write to it.
func onlyRootWrites(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 && info.Mode().Perm()&0o022 == 0
}
