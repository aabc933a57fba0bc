package rootonly

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/disposable"
)

// plainVariables name no program and no folder that root uses, so root may take them from anyone.
var plainVariables = []string{
	"TERM", "NO_COLOR", "LANG", "LC_ALL", "TZ", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY",
	"GUARD_ENROLL_TOKEN", "GUARD_CHANNEL_TOKEN", "PATHEXT", "SYSTEMDRIVE", "PROGRAMDATA", "COMPUTERNAME",
}

// Value returns the part of a variable's value that root may use, or "".
// Apart from the plain variables, that is the paths in it that only root can change.
func (c Checker) Value(name, value string) string {
	if slices.Contains(plainVariables, strings.ToUpper(name)) || disposable.IsSign(name) {
		return value
	}
	isUnsafe := func(path string) bool { return c.Check(path) != nil }
	return strings.Join(slices.DeleteFunc(filepath.SplitList(value), isUnsafe), string(filepath.ListSeparator))
}

// SearchPath returns the folders of a PATH that root may search.
//
// One program of a user's disqualifies a folder, since a script may look for its interpreter there.
// The system's own folders are spared that: they hold programs of service accounts, and root can't do without them.
func (c Checker) SearchPath(path string, systemDirs []string) string {
	var dirs []string
	for _, dir := range filepath.SplitList(path) {
		if slices.Contains(dirs, dir) || c.Check(dir) != nil {
			continue
		}
		isSystemDir := slices.ContainsFunc(systemDirs, func(known string) bool { return strings.EqualFold(known, dir) })
		if isSystemDir || !c.holdsUsersProgram(dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

func (c Checker) holdsUsersProgram(dir string) bool {
	entries, _ := os.ReadDir(dir) // A missing folder holds nothing.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !entry.IsDir() && c.Check(filepath.Join(dir, entry.Name())) != nil
	})
}
