package setup

import (
	"path/filepath"
	"strings"

	"guard/guard"
	"guard/internal/agent"
)

// Site is everything that an agent's files depend on: the machine, the profile's folder and guard's path.
type Site struct {
	Agent       agent.Description
	Workstation guard.Workstation
	// OS is a GOOS value.
	OS string
	// Dir is the profile's folder. It is empty in an install for all users.
	Dir string
	// Binary is the guard that the hook is to run.
	Binary string
	// Removing asks for every file that guard might be in, not only the one in effect.
	Removing bool
}

// File returns a path in the profile's folder.
func (s Site) File(elements ...string) string {
	return filepath.Join(s.Dir, filepath.Join(elements...))
}

// SystemDirs is a system-wide folder on each operating system.
type SystemDirs struct{ Linux, MacOS, Windows string }

// SystemDir picks the folder of the site's operating system.
func (s Site) SystemDir(dirs SystemDirs) string {
	dir := dirs.Linux
	switch s.OS {
	case "darwin":
		dir = dirs.MacOS
	case "windows":
		dir = dirs.Windows
	}
	return filepath.Join(s.Workstation.SystemRoot, dir)
}

// ToolList is a matcher that names the agent's tools, such as "a|b".
func (s Site) ToolList() string { return strings.Join(s.Agent.MatchedTools(), "|") }

// ToolPattern is a matcher for an agent that takes a regular expression, such as "^(a|b)$".
func (s Site) ToolPattern() string {
	if len(s.Agent.MatchedTools()) == 1 {
		return "^" + s.ToolList() + "$"
	}
	return "^(" + s.ToolList() + ")$"
}
