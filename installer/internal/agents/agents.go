// Package agents describes each coding agent as data: where its settings are,
// and which shapes put guard into them. To add one, describe it and list it in All.
package agents

import (
	"io/fs"
	"path/filepath"

	"guard/guard"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

// timeoutSeconds is what every agent is told to wait for the hook.
const timeoutSeconds = 10

// Agent is one coding agent. Lists have spaces between their entries.
type Agent struct {
	ID, Name string
	// Tested agents are run for real by the project's tests. The others follow their documentation.
	Tested bool
	// Reloads is set when a running session picks up a new hook.
	Reloads  bool
	Programs string
	// Package, where other programs have the same name, is in the path that the agent's links to.
	Package string
	// Folder is the default profile: a path in the home, or in the XDG config folder after "$XDG/".
	Folder string
	// Also lists folders that are profiles if they exist, and Traces those that only show that the agent is installed.
	Also, Traces string
	// Variable selects another profile: the folder that it names, or Below in that folder.
	Variable, Below string
	// EnvFiles are the files in the home in which the agent looks for Variable too.
	EnvFiles string
	// Markers are files that show a sibling of Folder to be a profile.
	Markers string
	// Lodgers are entries in Folder that belong to another program.
	Lodgers string
	// Borrows is set when Folder is another agent's, and so says nothing about this one.
	Borrows bool
	// Shell runs a stored command on Unix; the default is sh.
	Shell string
	// ExpandsVariables is set when the agent replaces $NAME in a command, even inside quotes.
	ExpandsVariables bool
	User, System     func(Site) []Target
}

// All lists the agents, the tested ones first.
func All() []Agent {
	return []Agent{
		claudeCode(), codex(), geminiCLI(), qwenCode(), copilotCLI(), openCode(), kimiCode(), cline(), pi(),
		cursor(), vsCode(), windsurf(), devin(), droid(), kiro(), antigravity(), auggie(), crush(), amp(),
	}
}

// Site is where an agent is being registered.
type Site struct {
	guard.Workstation
	// OS is a GOOS value.
	OS string
	// Dir is the profile's folder. It is empty for the system scope.
	Dir    string
	Binary string
	// Removing asks for every file that guard might be in, not only the one in effect.
	Removing bool
}

func (s Site) file(elements ...string) string {
	return filepath.Join(append([]string{s.Dir}, elements...)...)
}

// SystemDir picks a system-wide folder by operating system.
func (s Site) SystemDir(linux, darwin, windows string) string {
	switch s.OS {
	case "darwin":
		return filepath.Join(s.SystemRoot, darwin)
	case "windows":
		return filepath.Join(s.SystemRoot, windows)
	}
	return filepath.Join(s.SystemRoot, linux)
}

// Target is a file, and the shape that guard has in it.
type Target struct {
	File  string
	Shape shapes.Shape
	// Mode is for a file that guard creates; the default is 0644.
	Mode fs.FileMode
	// Then returns a second target, whose content depends on how this one changes.
	Then func(before, after []byte) Target
	// Note tells the person what the file is for, where that is not obvious.
	Note string
}

// Content reads the file. One that can't be read counts as missing.
func (t Target) Content() []byte {
	content, _ := safefile.Read(t.File)
	return content
}
