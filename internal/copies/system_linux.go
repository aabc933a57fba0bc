package copies

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// clone makes a new file that shares the source's blocks, on Btrfs, XFS and the like.
func clone(source *os.File, path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = unix.IoctlFileClone(int(file.Fd()), int(source.Fd()))
	return errors.Join(err, file.Close())
}

// excludeFromBackups has nothing to add to CACHEDIR.TAG.
func excludeFromBackups(string) {}
