package policy

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard/guard/internal/paths"
	"guard/guard/internal/repo"
)

// IsRebuildable reports whether a rebuildable pattern covers a folder, or one above it.
// The folder is absolute, with its links resolved.
func (p *Policy) IsRebuildable(folder string) bool {
	for _, glob := range p.rebuildable {
		if glob.dir != "" && !paths.Within(glob.dir, folder) {
			continue
		}
		name := strings.TrimPrefix(folder[len(glob.dir):], "/")
		if name != "" && doublestar.MatchUnvalidated(glob.pattern+"/**", name) {
			return true
		}
	}
	return false
}

func rebuildableMistake(glob string) string {
	switch {
	case strings.Contains(glob, `\`):
		return fmt.Sprintf("write %q with forward slashes", glob)
	case strings.HasPrefix(glob, "!"):
		return fmt.Sprintf("%q: rebuildable has no exceptions; list only the folders that can be rebuilt", glob)
	case glob == "" || !doublestar.ValidatePattern(glob):
		return fmt.Sprintf(`%q is not a folder pattern; write one such as "site/generated"`, glob)
	}
	return ""
}

func (p *Policy) addRebuildable(layer *Layer, entry Entry) {
	glob := newPathGlob(layer.Dir, entry.Text)
	belowHome, isInHome := strings.CutPrefix(entry.Text, "~/")
	if isInHome && p.Home != "" {
		// Matching in any folder, as protect does, would cost other folders their copies.
		glob = pathGlob{dir: repo.Real(filepath.ToSlash(p.Home)), pattern: path.Clean(belowHome)}
	}
	isElsewhere := glob.dir != layer.Dir || path.IsAbs(entry.Text) && !isBelow(layer.Dir, entry.Text)
	namesNoFolder := strings.Trim(glob.pattern, "*?./") == ""
	if layer.Name == Project && (isInHome || isElsewhere || namesNoFolder) {
		const notice = "%q in rebuildable has no effect; a project can name only folders inside itself"
		p.Notices = append(p.Notices, layer.problem(entry.Line, notice, entry.Text))
		return
	}
	p.rebuildable = append(p.rebuildable, glob)
	p.Rebuildable = append(p.Rebuildable, entry.Text)
}

func isBelow(dir, file string) bool { return strings.HasPrefix(path.Clean(file), dir+"/") }
