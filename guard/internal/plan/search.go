package plan

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// Search holds the tests with which a program such as find selects files.
type Search struct {
	// Names are globs, of which one must match. Without any, every name is selected.
	Names      []string
	IgnoreCase bool
	// MaxDepth is 0 without a limit.
	MaxDepth    int
	OnlyFiles   bool
	OnlyFolders bool
	// WholeFolders is set when a folder that is selected goes with all that it holds.
	WholeFolders bool
}

// Takes reports whether a file at or below the search's start is affected. No search takes every file.
func (s *Search) Takes(start, file string) bool {
	if s == nil {
		return true
	}
	below := strings.TrimPrefix(file, strings.TrimSuffix(start, "/"))
	names := strings.Split(path.Base(start)+below, "/")
	for depth, name := range names {
		if s.MaxDepth > 0 && depth > s.MaxDepth {
			return false
		}
		rightKind := !s.OnlyFolders
		if isFolder := depth < len(names)-1; isFolder {
			rightKind = s.WholeFolders && !s.OnlyFiles && depth > 0
		}
		if rightKind && s.selects(name) {
			return true
		}
	}
	return false
}

// TakesAll reports whether nothing below a folder would be left.
func (s *Search) TakesAll(start, folder string) bool {
	// No search asks for a name of one control character, so one that takes it takes any.
	const anyName = "\x01"
	return s.Takes(start, path.Join(folder, anyName, anyName))
}

func (s *Search) selects(name string) bool {
	if len(s.Names) == 0 {
		return true
	}
	return slices.ContainsFunc(s.Names, func(pattern string) bool {
		if s.IgnoreCase && argv.MatchesName(strings.ToLower(pattern), strings.ToLower(name)) {
			return true
		}
		return argv.MatchesName(pattern, name)
	})
}
