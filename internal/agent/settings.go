package agent

import (
	"path"
	"path/filepath"
	"strings"
)

// Settings says which of an agent's files decide whether guard is called.
type Settings struct {
	// Files start from a home, a project or a system folder. The first folder's name may go on, as in .agent-work.
	Files []string
	// OffSwitches are settings that turn hooks off, as "key.key=value". A star stands for any text.
	OffSwitches []string
	// Needs are settings without which guard's entry is skipped, in the same form.
	Needs []string
}

// SettingsAt returns the settings of the agent that reads a file, whose path has forward slashes.
func SettingsAt(file string, getenv func(string) string) (settings Settings, found bool) {
	name := path.Base(file)
	for _, description := range descriptions {
		for _, known := range description.Settings.Files {
			if path.Base(known) != name {
				continue
			}
			if endsLike(file, known) || description.isInMovedProfile(file, getenv) {
				return description.Settings, true
			}
		}
	}
	return Settings{}, false
}

func endsLike(file, known string) bool {
	folder, rest, _ := strings.Cut(known, "/")
	above, hasRest := strings.CutSuffix(file, "/"+rest)
	name := strings.ToLower(path.Base(above))
	isBackup := strings.Contains(name, "bak") || strings.Contains(name, "backup")
	return hasRest && strings.HasPrefix(name, strings.ToLower(folder)) && !isBackup
}

func (d *Description) isInMovedProfile(file string, getenv func(string) string) bool {
	if d.ProfileVariable == "" {
		return false
	}
	profile := strings.TrimSuffix(filepath.ToSlash(getenv(d.ProfileVariable)), "/")
	return profile != "" && strings.HasPrefix(file, profile+"/")
}

// SettingsFiles returns the Files of every agent's settings.
func SettingsFiles() (files []string) {
	for _, description := range descriptions {
		files = append(files, description.Settings.Files...)
	}
	return files
}
