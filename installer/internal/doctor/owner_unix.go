//go:build unix

package doctor

import (
	"os"
	"syscall"
)

// onlyRootWrites is what Gemini CLI and Copilot CLI demand of a system-wide file.
func onlyRootWrites(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Sys().(*syscall.Stat_t).Uid == 0 && info.Mode().Perm()&0o022 == 0
}
