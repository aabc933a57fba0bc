package agents

import (
	"path/filepath"
	"slices"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
	"guard/internal/safefile"
)

func codex() Agent {
	return Agent{
		ID: "codex", Name: "Codex", Tested: true, Programs: "codex",
		Folder: ".codex", Variable: "CODEX_HOME", Markers: "config.toml auth.json hooks.json sessions",
		User: func(s Site) []Target {
			return []Target{{File: s.file("hooks.json"), Shape: codexShape(s), Then: func(before, after []byte) Target {
				return Target{
					File: s.file("config.toml"), Mode: 0o600, Note: "trust recorded for guard's own hooks only",
					Shape: shapes.CodexTrust{HooksFiles: CodexHooksFiles(s.Dir), Before: before, After: after},
				}
			}}}
		},
		System: func(s Site) []Target {
			return []Target{
				{File: filepath.Join(CodexSystemDir(s), "hooks.json"), Shape: codexShape(s)},
				{
					File: filepath.Join(CodexSystemDir(s), "requirements.toml"), Shape: shapes.TOMLPin{Table: "features", Key: "hooks"},
					Note: "keeps projects from switching hooks off",
				},
			}
		},
	}
}

// CodexSystemDir holds Codex's system-wide settings.
func CodexSystemDir(s Site) string {
	return s.SystemDir("/etc/codex", "/etc/codex", `C:\ProgramData\OpenAI\Codex`)
}

// CodexHooksFiles returns the names under which Codex knows a profile's
// hooks.json: it resolves links in CODEX_HOME, but not in the default folder.
func CodexHooksFiles(dir string) []string {
	return slices.Compact([]string{filepath.Join(dir, "hooks.json"), filepath.Join(safefile.Destination(dir), "hooks.json")})
}

func codexShape(s Site) shapes.SharedJSON {
	handler := commandHandler(s.command("codex"), "timeout", timeoutSeconds)
	return shapes.SharedJSON{Entries: withStartUp(grouped("PreToolUse", "Bash", handler)), Rejects: codexSchema}
}

func codexSchema(root jsonedit.Node) error {
	for _, member := range root.Children() {
		if member.Key != "hooks" && member.Key != "description" {
			return dropped(jsonedit.Quote(member.Key) + " is a top-level key that Codex does not know")
		}
	}
	known := []string{
		"PreToolUse", "PermissionRequest", "PostToolUse", "PreCompact", "PostCompact", "SessionStart", "SessionEnd",
		"UserPromptSubmit", "SubagentStart", "SubagentStop", "Stop",
	}
	for _, event := range root.At("hooks").Children() {
		if !slices.Contains(known, event.Key) {
			continue
		}
		if err := checkHandlers(event, [][2]string{
			{"command|prompt|agent|mcp_tool", "type"}, {"string", "command"}, {"whole number", "timeout"}, {"boolean", "async"},
		}); err != nil {
			return err
		}
	}
	return checkTypes(root, "", [][2]string{{"object", "hooks"}})
}
