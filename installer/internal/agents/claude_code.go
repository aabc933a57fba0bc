package agents

import (
	"path/filepath"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func claudeCode() Agent {
	return Agent{
		ID: "claude-code", Name: "Claude Code", Tested: true, Reloads: true, Programs: "claude",
		Folder: ".claude", Variable: "CLAUDE_CONFIG_DIR", Markers: ".claude.json .credentials.json history.jsonl projects settings.json",
		User: func(s Site) []Target {
			shape := ClaudeShape(s)
			shape.Rejects = func(root jsonedit.Node) error { return claudeRejects(s, root) }
			return []Target{{File: s.file("settings.json"), Shape: shape}}
		},
		System: func(s Site) []Target {
			return []Target{{File: filepath.Join(ClaudeSystemDir(s), "managed-settings.d", "guard.json"), Shape: ClaudeShape(s)}}
		},
	}
}

// ClaudeSystemDir holds Claude Code's managed settings.
func ClaudeSystemDir(s Site) string {
	return s.SystemDir("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
}

// ClaudeShape uses the form with args: it needs no quoting, and a project's shell prefix can't disable it.
func ClaudeShape(s Site) shapes.SharedJSON {
	handler := commandHandler(s.Binary, "args", shapes.Raw(`["hook","claude-code"]`), "timeout", timeoutSeconds)
	return shapes.SharedJSON{
		Grammar: jsonedit.Grammar{BOM: true},
		Entries: withStartUp(grouped("PreToolUse", "Bash|PowerShell|Monitor", handler)),
		Rejects: claudeSchema,
	}
}
