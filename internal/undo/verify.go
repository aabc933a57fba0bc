package undo

import (
	"io"
	"slices"

	"guard/internal/copies"
)

// verify turns into problems the steps whose copy is missing or damaged, or whose database is in use.
func (h *History) verify(loss *Loss) {
	var inGit blobs
	defer inGit.close()
	done, total := 0, len(loss.Steps)
	loss.dropSteps(func(step Step) error {
		h.report("Checking", done, total)
		done++
		return h.verifyStep(step, &inGit)
	})
	loss.Refs = slices.DeleteFunc(loss.Refs, func(step RefStep) bool {
		err := h.store.Read(step.Ref.Pack, io.Discard)
		if err != nil {
			loss.Problems = append(loss.Problems, Problem{Name: step.String(), Err: err})
		}
		return err != nil
	})
}

func (h *History) verifyStep(step Step, inGit *blobs) error {
	if step.isInUse() {
		return errOpen
	}
	if step.Entry.Kind != copies.File {
		return nil
	}
	for _, sidecar := range step.Entry.Sidecars {
		if err := h.store.Read(sidecar.Content, io.Discard); err != nil {
			return err
		}
	}
	return h.readCopy(step.Entry, inGit, io.Discard)
}

func (h *History) readCopy(entry copies.Entry, inGit *blobs, destination io.Writer) error {
	if entry.GitBlob != "" {
		return inGit.read(string(entry.GitRoot), entry.GitBlob, destination)
	}
	return h.store.Read(entry.Content, destination)
}

// isInUse reports whether a process has the step's database open. Its later writes would be lost, or corrupt the copy.
func (s Step) isInUse() bool {
	if !s.Entry.Database && !s.IsLive {
		return false
	}
	files := presentSidecars(s.Path())
	if s.Present != nil && s.Present.Mode().IsRegular() {
		files = append(files, s.Path())
	}
	return len(files) > 0 && isAnyOpen(files)
}

func presentSidecars(database string) []string {
	var files []string
	for _, suffix := range copies.SidecarSuffixes {
		if exists(database + suffix) {
			files = append(files, database+suffix)
		}
	}
	return files
}
