package undo

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/copies"
)

// compare returns how the present differs from a record. It reads no copy.
func (h *History) compare(record copies.Record, t target) Loss {
	loss := Loss{Record: record}
	folders := map[string]bool{}
	for _, entry := range record.Entries {
		folders[string(entry.Path)] = entry.Kind == copies.Folder
	}
	for _, entry := range record.Entries {
		step, differs, err := h.compareEntry(entry, folders)
		if differs && step.IsLive && !t.names(step.Path()) {
			err = ErrNotNamed
		}
		if err != nil {
			loss.Problems = append(loss.Problems, Problem{Name: string(entry.Path), Err: copies.Cause(err)})
		} else if differs {
			loss.Steps = append(loss.Steps, step)
		}
	}
	for _, ref := range record.Refs {
		step, isLost := compareRef(ref)
		if isLost {
			loss.Refs = append(loss.Refs, step)
		}
	}
	// Without a copy, only a missing path shows that the call ran. If anything does, the others may be lost too.
	isMissing := func(name copies.Name) bool { return !exists(string(name)) }
	if !loss.IsEmpty() || slices.ContainsFunc(record.NotKept, isMissing) {
		for _, name := range record.NotKept {
			loss.Problems = append(loss.Problems, Problem{Name: string(name), Err: errNotKept})
		}
	}
	return loss
}

// compareEntry takes the record's folders, which an undo puts back even where a link is now.
func (h *History) compareEntry(entry copies.Entry, folders map[string]bool) (step Step, differs bool, err error) {
	step = Step{Entry: entry}
	file := step.Path()
	obstacle := obstacleAbove(file)
	if obstacle != "" && !folders[obstacle] {
		return step, false, errBadParent
	}
	if obstacle != "" {
		return step, true, nil
	}
	if isJournal(file) {
		return step, false, nil
	}
	present, err := os.Lstat(file)
	if copies.IsAbsent(err) {
		return step, true, nil
	}
	if err != nil {
		return step, false, err
	}
	step.Present = present
	if h.isUnchanged(entry, present) {
		return step, false, nil
	}
	if isInTheWay(entry, present) {
		return step, false, errInTheWay
	}
	if present.Mode().IsRegular() {
		hasContent := present.Size() > 0 || sizeOf(file+"-wal") > 0
		step.IsLive = hasContent && (entry.Database || copies.IsSQLite(file))
	}
	return step, true, nil
}

// obstacleAbove returns the topmost of a path's folders that is now a link or a file, or "".
// The path had none when it was kept, so a write through one would land somewhere else.
func obstacleAbove(file string) string {
	dir := parent(file)
	if dir == file {
		return ""
	}
	if obstacle := obstacleAbove(dir); obstacle != "" {
		return obstacle
	}
	info, err := os.Lstat(dir)
	if err == nil && !info.IsDir() {
		return dir
	}
	return ""
}

// isJournal reports whether a file would become a database's journal. One that was kept alone would corrupt it.
func isJournal(file string) bool {
	return slices.ContainsFunc(copies.SidecarSuffixes, func(suffix string) bool {
		database, hasSuffix := strings.CutSuffix(file, suffix)
		return hasSuffix && copies.IsSQLite(database)
	})
}

func isInTheWay(entry copies.Entry, present fs.FileInfo) bool {
	if !present.IsDir() {
		return !present.Mode().IsRegular() && present.Mode()&fs.ModeSymlink == 0
	}
	if entry.Kind == copies.Folder {
		return false
	}
	children, err := os.ReadDir(string(entry.Path))
	return err != nil || len(children) > 0
}

func (h *History) isUnchanged(entry copies.Entry, present fs.FileInfo) bool {
	file := string(entry.Path)
	hasMode := present.Mode()&copies.PermissionBits == entry.Mode
	switch {
	case entry.Kind == copies.Folder:
		return present.IsDir() && hasMode
	case entry.Kind == copies.Link:
		target, err := os.Readlink(file)
		return err == nil && filepath.ToSlash(target) == filepath.ToSlash(string(entry.Target))
	case !present.Mode().IsRegular() || !hasMode:
		return false
	case entry.GitBlob != "":
		return isBlob(file, entry.GitBlob)
	}
	return h.holds(file, entry.Content) && h.hasSameJournals(entry)
}

// hasSameJournals leaves out "-shm", which is an index that every reader rewrites.
func (h *History) hasSameJournals(entry copies.Entry) bool {
	if !entry.Database || !copies.IsSQLite(string(entry.Path)) {
		return true
	}
	for _, suffix := range []string{"-wal", "-journal"} {
		var kept copies.Content
		for _, sidecar := range entry.Sidecars {
			if sidecar.Suffix == suffix {
				kept = sidecar.Content
			}
		}
		file := string(entry.Path) + suffix
		if kept.Size+sizeOf(file) > 0 && !h.holds(file, kept) {
			return false
		}
	}
	return true
}

func sizeOf(file string) int64 {
	info, err := os.Lstat(file)
	if err != nil {
		return 0
	}
	return info.Size()
}

// holds reports whether a file has exactly this content.
func (h *History) holds(file string, content copies.Content) bool {
	if sizeOf(file) != content.Size {
		return false
	}
	if _, known := h.digests[file]; !known {
		opened, _, err := copies.OpenRegular(file)
		if err != nil {
			return false
		}
		defer opened.Close()
		h.digests[file], _ = copies.Digest(io.Discard, opened) // What was read in part equals no copy.
	}
	return h.digests[file] == content
}
