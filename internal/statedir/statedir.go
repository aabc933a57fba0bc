// Package statedir finds and locks the folder in which an install keeps its state:
// one person's folder or, for an install with --system, the one for all users.
package statedir

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"guard/guard"
	"guard/internal/safefile"
)

// The reasons why there is no folder to lock.
var (
	ErrNoHome    = errors.New("the home folder is unknown; set HOME")
	ErrNeedsRoot = errors.New("--system changes the settings of all users and needs root; " +
		"run it with sudo (on Windows, as administrator)")
)

// Path returns the state folder, or "" for a person whose home is unknown.
func Path(here guard.Workstation, system bool) string {
	if system {
		return here.SystemStateDir()
	}
	return here.StateDir()
}

// Lock waits for the lock of that name in the state folder, and returns the function that releases it.
func Lock(here guard.Workstation, system bool, name string, timeout time.Duration) (unlock func(), err error) {
	dir := Path(here, system)
	if dir == "" {
		return nil, ErrNoHome
	}
	if system {
		if os.Geteuid() > 0 && here.SystemRoot == "" {
			return nil, ErrNeedsRoot
		}
		// The folder is open to all, because every user's hook reads the team's policy in it.
		err = safefile.MakeDirs(dir, 0o755)
		if err != nil {
			return nil, ErrNeedsRoot
		}
	}
	return safefile.Lock(filepath.Join(dir, name+".lock"), timeout)
}
