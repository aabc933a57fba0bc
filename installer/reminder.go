package installer

import (
	"path/filepath"

	"guard/installer/internal/agents"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
	"guard/internal/safefile"
)

const (
	// reminderMark is the text by which an earlier reminder is known.
	reminderMark = "guard/install.json"
	// isInstalledTest looks for an install. A program named guard may be another one, or not registered.
	isInstalledTest = `[ -e "$HOME/.local/state/guard/install.json" ] || [ -e /etc/guard/install.json ] || ` +
		`[ -e "$ProgramData/guard/install.json" ]`
)

// AddReminder puts a start-up hook into a repository's shared agent settings. It shows
// the message to whoever has no guard, and holds nothing of this machine's.
func (s Scope) AddReminder(root, message string) Change {
	// Other agents run this file's hooks too, and some drop "args": so it is one line of sh that always succeeds.
	command := isInstalledTest + ` || printf '%s\n' ` + setup.ShellQuote(shapes.Object("systemMessage", message))
	host := agent.ForReminder()
	change := Change{Agent: host.ID, File: filepath.Join(root, host.ReminderFile), Status: Added}
	changed, err := addToProjectFile(change.File, agents.ReminderShape(command, reminderMark))
	if err != nil {
		change.Status, change.Note = Failed, err.Error()
	} else if !changed {
		change.Status = Unchanged
	}
	return change
}

// addToProjectFile keeps no backup and no memo, because an uninstall leaves projects alone.
func addToProjectFile(file string, shape shapes.Shape) (changed bool, err error) {
	before, err := safefile.Read(file)
	if err != nil {
		return false, err
	}
	after, err := shape.Add(before, shapes.Memo{})
	if err != nil || safefile.Same(before, after) {
		return false, err
	}
	err = safefile.Writable(file)
	if err != nil {
		return false, err
	}
	err = safefile.MakeDirs(filepath.Dir(file), 0o755)
	if err != nil {
		return false, err
	}
	return true, safefile.Swap(file, before, after, 0o644)
}
