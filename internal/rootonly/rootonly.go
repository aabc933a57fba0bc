// Package rootonly says whether an ordinary user can change what a path leads to.
// "Root" stands for SYSTEM and the administrators too.
package rootonly

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"

	"guard/internal/linkwalk"
)

// Exposure is what an ordinary user can do to one file or folder.
type Exposure int

// The exposures, from least to most.
const (
	// Closed is for root alone to change.
	Closed Exposure = iota
	// Shared is a folder such as /tmp or C:\ProgramData: users can add to it, but not replace what root put there.
	Shared
	// Open can be changed or replaced by a user.
	Open
)

// Error names the file or folder through which a user could change a path.
type Error struct{ Through string }

func (e *Error) Error() string { return "an ordinary user can change " + e.Through }

// Checker judges paths. Its zero value asks the disk.
type Checker struct {
	// UserHome, if set, is a person's home. Nothing in it is root's, whoever owns it.
	UserHome string
	// Exposure, if set, answers in place of the disk. It does not follow links.
	Exposure func(path string) (Exposure, error)
}

// Check returns nil if only root can change, or create, what a path leads to.
// That takes every folder above it, and every link on the way.
func (c Checker) Check(path string) error {
	if !filepath.IsAbs(path) {
		return &Error{Through: path}
	}
	exposures := map[string]Exposure{}
	destination, err := linkwalk.Walk(path, func(step string) error {
		exposure, err := c.exposureOf(step)
		isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		switch {
		case isMissing && exposures[filepath.Dir(step)] == Shared:
			return &Error{Through: filepath.Dir(step)}
		case isMissing:
			return nil
		case err == nil && exposure == Open:
			return &Error{Through: step}
		}
		exposures[step] = exposure
		return err
	})
	if err == nil && exposures[destination] == Shared {
		return &Error{Through: destination}
	}
	return err
}

func (c Checker) exposureOf(path string) (Exposure, error) {
	switch {
	case path == c.UserHome:
		return Open, nil
	case c.Exposure != nil:
		return c.Exposure(path)
	}
	return exposureOnDisk(path)
}
