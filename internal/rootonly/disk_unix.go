//go:build unix

package rootonly

import (
	"io/fs"
	"os"
	"syscall"
)

func exposureOnDisk(path string) (Exposure, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return Open, err
	}
	return exposureOfMode(int(info.Sys().(*syscall.Stat_t).Uid), os.Geteuid(), info.Mode()), nil
}

// exposureOfMode takes the running account for root too. Outside tests, only root gets to use the answer.
func exposureOfMode(owner, self int, mode fs.FileMode) Exposure {
	othersWrite := fs.FileMode(0o022)
	if owner != 0 {
		// An account's files are often writable by a group that has no other member.
		othersWrite = 0o002
	}
	switch {
	case owner != 0 && owner != self:
		return Open
	case mode&fs.ModeSymlink != 0, mode&othersWrite == 0:
		return Closed
	case mode.IsDir() && mode&fs.ModeSticky != 0:
		return Shared
	}
	return Open
}

// IsRoot reports whether this process has root's rights.
func IsRoot() bool { return os.Geteuid() == 0 }

// Planted is false on Unix, where no user can create guard's folder in /etc.
func Planted(string) bool { return false }

// Claim checks that an existing state folder is root's alone.
func Claim(dir string, _ func(name string) bool) error { return Checker{}.Check(dir) }

// Mkdir creates a folder of the install for all users.
func Mkdir(dir string) error {
	err := os.Mkdir(dir, 0o755)
	if err != nil {
		return err
	}
	return os.Chmod(dir, 0o755) // The umask may have closed it to the users, who must read it.
}

// CreateSecret creates a new file that ordinary users can't read.
func CreateSecret(name string) (*os.File, error) {
	return os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
}
