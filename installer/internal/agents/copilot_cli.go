package agents

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func copilotCLI() Agent {
	return Agent{
		ID: "copilot-cli", Name: "Copilot CLI", Tested: true, Programs: "copilot", Shell: "bash",
		Folder: ".copilot", Variable: "COPILOT_HOME", Markers: "config.json session-state settings.json",
		User: copilotUser,
		System: func(s Site) []Target {
			dir := s.SystemDir("/etc/github-copilot", "/etc/github-copilot", `C:\ProgramData\GitHub\Copilot`)
			return []Target{{File: filepath.Join(dir, "policy.d", "guard.json"), Shape: copilotShape(s)}}
		},
	}
}

// vsCode reads Copilot CLI's file. The hook tells the two apart by their payloads.
func vsCode() Agent {
	return Agent{
		ID: "vscode", Name: "VS Code", Programs: "code code-insiders", Folder: ".copilot", Borrows: true,
		Traces: ".vscode .vscode-server $XDG/Code/User Library/Application%20Support/Code/User AppData/Roaming/Code/User",
		User:   copilotUser,
	}
}

func copilotUser(s Site) []Target {
	return []Target{{File: s.file("hooks", "guard.json"), Shape: copilotShape(s)}}
}

// copilotShape goes through a shell, because with "exec" a missing binary blocks every call.
func copilotShape(s Site) shapes.OwnFile {
	handler := shapes.Object("type", "command", "bash", s.posix("copilot-cli")+" || true", "powershell", s.powerShell("copilot-cli"),
		"matcher", "bash|powershell", "timeoutSec", timeoutSeconds)
	return shapes.OwnFile{
		Content:     jsonedit.Pretty(shapes.Object("version", 1, "hooks", shapes.Raw(shapes.Object("preToolUse", shapes.Raw("["+handler+"]"))))),
		Launch:      shapes.Launch{Script: s.failingOpen("copilot-cli")},
		Signature:   "copilot-cli",
		SwitchedOff: func(content []byte) bool { return gjson.GetBytes(content, "disableAllHooks").Bool() },
	}
}
