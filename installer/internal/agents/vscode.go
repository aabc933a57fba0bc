package agents

import (
	"path/filepath"

	"guard/installer/internal/doctor"
	"guard/installer/internal/setup"
	"guard/internal/agent"
)

// vsCode reads Copilot CLI's file. The hook tells the two apart by their payloads.
func vsCode() Agent {
	copilot := copilotCLI().Setup
	return Agent{
		Setup: setup.Agent{
			Description: agent.MustFind("vscode"),
			Programs:    []string{"code", "code-insiders"},
			Traces: []string{
				".vscode",
				".vscode-server",
				"$XDG/Code/User",
				"Library/Application Support/Code/User",
				"AppData/Roaming/Code/User",
			},
			Folder:           copilot.Folder,
			FolderIsAnothers: true,
			User: func(site setup.Site) []setup.Target {
				site.Agent = copilot.Description
				return copilot.User(site)
			},
		},
		Doctor: doctor.Checks{OffSwitches: vsCodeOffSwitches},
	}
}

func vsCodeOffSwitches(subject doctor.Subject) (switches []doctor.OffSwitch) {
	files := []string{filepath.Join(subject.Cwd, ".vscode", "settings.json")}
	for _, dir := range []string{".config", "Library/Application Support", "AppData/Roaming"} {
		files = append(files, filepath.Join(subject.Home(), dir, "Code", "User", "settings.json"))
	}
	for _, file := range files {
		switches = append(switches,
			doctor.OffSwitch{File: file, Path: []string{"chat.useHooks"}, OffWhen: false},
			doctor.OffSwitch{File: file, Path: []string{"chat.hookFilesLocations", "~/.copilot/hooks"}, OffWhen: false},
		)
	}
	return switches
}
