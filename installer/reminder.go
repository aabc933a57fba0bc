package installer

import (
	"path/filepath"

	"guard/installer/internal/agents"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

// reminderTest looks for an install, and not for a program named guard, which may be another one or unregistered.
const reminderTest = `[ -e "$HOME/.local/state/guard/install.json" ] || [ -e /etc/guard/install.json ] || [ -e "$ProgramData/guard/install.json" ]`

// AddReminder puts a start-up hook into a repository's shared Claude Code settings. It shows
// the message to whoever has no guard, and holds nothing of this machine's.
func (s Scope) AddReminder(root, message string) Change {
	// Other agents run this file's hooks too, and some drop "args": so it is one line of sh that always succeeds.
	command := reminderTest + ` || printf '%s\n' ` + agents.ShellQuote(shapes.Object("systemMessage", message))
	shape := agents.ClaudeShape(s.site("", ""))
	shape.Entries = []shapes.Entry{{
		Path: []string{"hooks", "SessionStart"}, Grouped: true, Mark: "guard/install.json",
		Handler: shapes.Object("type", "command", "command", command, "timeout", 5),
	}}
	change := Change{Agent: "claude-code", File: filepath.Join(root, ".claude", "settings.json"), Status: Added}
	before, err := safefile.Read(change.File)
	var after []byte
	if err == nil {
		after, err = shape.Add(before, shapes.Memo{})
	}
	if err == nil && safefile.Same(before, after) {
		change.Status = Unchanged
		return change
	}
	if err == nil {
		err = safefile.Writable(change.File)
	}
	if err == nil {
		err = safefile.MakeDirs(filepath.Dir(change.File), 0o755)
	}
	if err == nil {
		err = safefile.Swap(change.File, before, after, 0o644)
	}
	if err != nil {
		change.Status, change.Note = Failed, err.Error()
	}
	return change
}
