package policy

import (
	"fmt"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/guard/internal/argv"
)

// IsDatabase reports whether a name is that of a database file or its journal.
func IsDatabase(file string) bool {
	switch path.Ext(strings.ToLower(withoutJournalSuffix(file))) {
	case ".db", ".sqlite", ".sqlite3", ".duckdb":
		return true
	}
	return false
}

func withoutJournalSuffix(file string) string {
	for _, suffix := range []string{"-wal", "-shm", "-journal", ".wal"} {
		if database, found := strings.CutSuffix(file, suffix); found {
			return database
		}
	}
	return file
}

func checkProtected(glob string) string {
	switch {
	case strings.Contains(glob, `\`):
		return fmt.Sprintf("write %q with forward slashes", glob)
	case strings.HasPrefix(glob, "!"):
		return fmt.Sprintf("%q: protect has no exceptions; list only the files to protect", glob)
	case glob == "" || !doublestar.ValidatePattern(glob):
		return fmt.Sprintf(`%q is not a file pattern; write one such as "data/*.json"`, glob)
	}
	return ""
}

// Protects reports whether a file is a database or is named by the policy.
func (p *Policy) Protects(file string) bool { return IsDatabase(file) || p.Names(file) }

// Names reports whether a protect pattern covers a file, a folder above it, or the database whose journal it is.
func (p *Policy) Names(file string) bool {
	for _, glob := range p.protected {
		name := file
		if glob.dir != "" {
			if !argv.Within(glob.dir, file) {
				continue
			}
			name = file[len(glob.dir):]
		}
		name = strings.TrimPrefix(name, "/")
		if doublestar.MatchUnvalidated(glob.pattern, name) || doublestar.MatchUnvalidated(glob.pattern, withoutJournalSuffix(name)) ||
			!strings.HasSuffix(glob.pattern, "*") && doublestar.MatchUnvalidated(glob.pattern+"/**", name) {
			return true
		}
	}
	return false
}

// NamedPlaces returns the files and folders at or below which the policy names
// files. A pattern with no folder of its own starts from root.
func (p *Policy) NamedPlaces(root string) []string {
	var places []string
	for _, glob := range p.protected {
		dir := glob.dir
		if dir == "" {
			dir = root
		}
		fixed := strings.TrimPrefix(glob.pattern, "**/")
		if strings.ContainsAny(fixed, "*?[{") {
			fixed, _ = doublestar.SplitPattern(fixed)
		}
		if fixed != "." && dir != "" {
			places = append(places, path.Join(dir, fixed))
		}
	}
	return places
}

// protectedGlob is a pattern relative to dir, or to any folder without one.
type protectedGlob struct{ dir, pattern string }

func newProtectedGlob(dir, text string) protectedGlob {
	pattern := path.Clean(text)
	for dir != "" && strings.HasPrefix(pattern, "../") {
		dir, pattern = path.Dir(dir), pattern[len("../"):]
	}
	if strings.HasPrefix(pattern, "~/") {
		dir = ""
	}
	switch {
	case dir == "" && path.IsAbs(pattern):
		return protectedGlob{"/", pattern[1:]}
	case dir == "" || !strings.Contains(text, "/"):
		return protectedGlob{dir, "**/" + strings.TrimPrefix(pattern, "~/")}
	}
	return protectedGlob{dir, strings.TrimPrefix(strings.TrimPrefix(pattern, dir+"/"), "/")}
}
