package snapshots

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/copies"
)

const (
	// maxCommandSize and maxNames bound the search for names in a command.
	maxCommandSize = 16 << 10
	maxNames       = 32
)

// logOf returns the name of a database's write-ahead log.
func logOf(database string) string {
	if strings.HasSuffix(database, ".duckdb") {
		return database + ".wal"
	}
	return database + "-wal"
}

// wants is Protects without SQLite's journals, which are copied as part of their database.
func (p Project) wants(file string) bool {
	isJournal := slices.ContainsFunc(copies.SidecarSuffixes, func(suffix string) bool {
		return strings.HasSuffix(file, suffix)
	})
	return p.Protects(file) && (!isJournal || !p.IsDatabase(file))
}

func (p Project) holds(file string) bool {
	return strings.HasPrefix(file, strings.TrimSuffix(p.Root, "/")+"/")
}

// isInRebuildable reports whether a folder between the project's top and one of its files is rebuildable.
func (p Project) isInRebuildable(file string) bool {
	for dir := path.Dir(file); len(dir) > len(p.Root); dir = path.Dir(dir) {
		if p.IsRebuildable(dir) {
			return true
		}
	}
	return false
}

// namedBy returns the project's databases that appear anywhere in a command, such as in a URL or in inline code.
func (p Project) namedBy(call Call) (files []string) {
	isSeparator := func(char rune) bool { return strings.ContainsRune(" \t\r\n'\"`=:;,?&|<>()[]{}", char) }
	tried := 0
	for word := range strings.FieldsFuncSeq(call.Command[:min(len(call.Command), maxCommandSize)], isSeparator) {
		if tried == maxNames || !p.IsDatabase(word) {
			continue
		}
		tried++
		// In sqlite:///app.db, what looks absolute starts from the working folder.
		candidates := []string{path.Join(call.Dir, word)}
		if path.IsAbs(word) {
			candidates = append(candidates, word)
		}
		for _, candidate := range candidates {
			file := realFile(candidate)
			if p.holds(file) && p.wants(file) && !p.isInRebuildable(file) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// realFile follows links to a regular file, and returns "" for anything else.
func realFile(name string) string {
	real, err := filepath.EvalSymlinks(name)
	if err != nil || !isRegular(real) {
		return ""
	}
	return filepath.ToSlash(real)
}
