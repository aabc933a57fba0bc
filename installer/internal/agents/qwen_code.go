package agents

import (
	"cmp"
	"path/filepath"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func qwenCode() Agent {
	return Agent{
		ID: "qwen-code", Name: "Qwen Code", Tested: true, Programs: "qwen", Shell: "bash", ExpandsVariables: true,
		Folder: ".qwen", Variable: "QWEN_HOME", EnvFiles: ".qwen/.env .env", Markers: "settings.json oauth_creds.json",
		User: func(s Site) []Target { return []Target{{File: s.file("settings.json"), Shape: QwenShape(s)}} },
		System: func(s Site) []Target {
			shape := QwenShape(s)
			shape.Pins = []shapes.Pin{{Path: []string{"disableAllHooks"}, Value: "false"}}
			return []Target{{File: QwenSystemFile(s), Shape: shape}}
		},
	}
}

// QwenSystemFile is Qwen Code's system-wide settings.
func QwenSystemFile(s Site) string {
	dir := s.SystemDir("/etc/qwen-code", "/Library/Application Support/QwenCode", `C:\ProgramData\qwen-code`)
	return cmp.Or(s.Getenv("QWEN_CODE_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
}

// QwenShape gives the timeout in milliseconds, which old and new releases read alike.
func QwenShape(s Site) shapes.SharedJSON {
	handler := commandHandler(s.posix("qwen-code"), "name", "guard", "timeout", 1000*timeoutSeconds)
	if s.OS == "windows" {
		handler = commandHandler(s.powerShell("qwen-code"), "name", "guard", "timeout", 1000*timeoutSeconds, "shell", "powershell")
	}
	entry := grouped("PreToolUse", "^(run_shell_command|monitor)$", handler)
	entry.Last = true
	return shapes.SharedJSON{Grammar: jsonedit.Grammar{Comments: true, BOM: true}, Entries: withStartUp(entry)}
}
