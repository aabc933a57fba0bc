package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/guard"
	"guard/internal/agent"
	"guard/internal/platform"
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
	// OtherBinaries are those of the other machines that use the same profile.
	OtherBinaries []string
	// Project is set for the entries that a repository commits, which name no binary.
	Project *Project
	// Removing asks for every file that guard might be in, not only the one in effect.
	Removing bool
	// FirstRelease asks for the entries as guard's first release wrote them, for the shell tools alone.
	// They still work, so doctor has to tell them from damaged ones.
	FirstRelease bool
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
	return platform.Below(s.Workstation.SystemRoot, dir)
}

// tools returns the names of the tools that the entry is for.
func (s Site) tools() []string {
	if !s.FirstRelease {
		return s.Agent.MatchedTools()
	}
	shells := s.Agent.ToolNames(agent.ShellTool)
	return slices.DeleteFunc(s.Agent.MatchedTools(), func(name string) bool { return !slices.Contains(shells, name) })
}

// ToolList is a matcher that names the agent's tools, such as "a|b".
func (s Site) ToolList() string { return strings.Join(s.tools(), "|") }

// ToolPattern is a matcher for an agent that takes a regular expression, such as "^(a|b)$".
func (s Site) ToolPattern() string {
	if len(s.tools()) == 1 {
		return "^" + s.ToolList() + "$"
	}
	return "^(" + s.ToolList() + ")$"
}
