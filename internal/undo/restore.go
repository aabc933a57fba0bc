package undo

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"guard/internal/copies"
)

// stagedName is where a file is written before it takes its place. Undos hold a lock, so one name
// is enough, and a killed undo's leftover is removed by the next.
const stagedName = ".guard-undo"

// restore brings back one path. A file appears whole or not at all.
func (h *History) restore(step Step, inGit *blobs) error {
	file := step.Path()
	if obstacleAbove(file) != "" {
		return errBadParent
	}
	if err := os.MkdirAll(parent(file), 0o755); err != nil {
		return err
	}
	if step.Entry.Kind == copies.Folder {
		return restoreFolder(step)
	}
	staged := path.Join(parent(file), stagedName)
	removeStaged(staged, step.Entry)
	err := h.stage(step.Entry, staged, inGit)
	if err == nil {
		err = swapIn(step, staged)
	}
	if err != nil {
		removeStaged(staged, step.Entry)
	}
	return err
}

func removeStaged(staged string, entry copies.Entry) {
	_ = os.Remove(staged)
	for _, sidecar := range entry.Sidecars {
		_ = os.Remove(staged + sidecar.Suffix)
	}
}

// restoreFolder leaves the folder writable. It gets its own mode when its files are back.
func restoreFolder(step Step) error {
	present, err := os.Lstat(step.Path())
	if err == nil && present.IsDir() {
		return os.Chmod(step.Path(), step.Entry.Mode|0o700)
	}
	if !step.isAsPlanned() {
		return errChangedNow
	}
	if step.Present != nil {
		if err := os.Remove(step.Path()); err != nil {
			return err
		}
	}
	return os.Mkdir(step.Path(), step.Entry.Mode|0o700)
}

func (h *History) stage(entry copies.Entry, staged string, inGit *blobs) error {
	if entry.Kind == copies.Link {
		return os.Symlink(string(entry.Target), staged)
	}
	for _, sidecar := range entry.Sidecars {
		err := create(staged+sidecar.Suffix, entry.Mode, func(file io.Writer) error {
			return h.store.Read(sidecar.Content, file)
		})
		if err != nil {
			return err
		}
	}
	return create(staged, entry.Mode, func(file io.Writer) error { return h.readCopy(entry, inGit, file) })
}

func create(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	err = fill(file)
	if err == nil {
		err = file.Chmod(mode)
	}
	return errors.Join(err, file.Close())
}

// swapIn gives staged files their names. A database's old journals go first: SQLite would apply them to the copy.
func swapIn(step Step, staged string) error {
	file := step.Path()
	if step.isInUse() {
		return errOpen
	}
	if !step.isAsPlanned() {
		return errChangedNow
	}
	var obsolete []string
	if step.Entry.Kind == copies.File && (copies.IsSQLite(staged) || copies.IsSQLite(file)) {
		obsolete = presentSidecars(file)
	}
	if step.Present != nil && step.Present.IsDir() {
		obsolete = append(obsolete, file)
	}
	for _, name := range obsolete {
		if err := os.Remove(name); err != nil {
			return err
		}
	}
	if err := os.Rename(staged, file); err != nil {
		return err
	}
	for _, sidecar := range step.Entry.Sidecars {
		if err := os.Rename(staged+sidecar.Suffix, file+sidecar.Suffix); err != nil {
			return err
		}
	}
	return nil
}

// isAsPlanned reports whether the path still holds what the person was shown, and what was kept.
func (s Step) isAsPlanned() bool {
	now, err := os.Lstat(s.Path())
	if err != nil {
		return s.Present == nil && copies.IsAbsent(err)
	}
	before := s.Present
	return before != nil && now.Mode() == before.Mode() && now.Size() == before.Size() &&
		now.ModTime().Equal(before.ModTime())
}
