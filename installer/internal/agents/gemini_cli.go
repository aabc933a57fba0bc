package agents

import (
	"cmp"
	"path/filepath"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func geminiCLI() Agent {
	return Agent{
		ID: "gemini-cli", Name: "Gemini CLI", Tested: true, Programs: "gemini", Shell: "bash", ExpandsVariables: true,
		Folder: ".gemini", Variable: "GEMINI_CLI_HOME", Below: ".gemini", Markers: "settings.json oauth_creds.json", Lodgers: "antigravity config",
		User: func(s Site) []Target {
			// Only an extension's hooks run in an untrusted folder. Elsewhere the two copies count as one.
			manifest := shapes.Object("name", "guard", "version", "1.0.0", "description", "Runs guard before shell commands, in untrusted folders too")
			return []Target{
				{File: s.file("settings.json"), Shape: geminiShape(s)},
				{File: s.file("extensions", "guard", "gemini-extension.json"), Shape: shapes.OwnFile{Content: jsonedit.Pretty(manifest), Signature: "Runs guard"}},
				{File: s.file("extensions", "guard", "hooks", "hooks.json"), Shape: geminiExtension(s), Note: "for untrusted folders"},
			}
		},
		System: func(s Site) []Target {
			shape := geminiShape(s)
			shape.Pins = []shapes.Pin{{Path: []string{"hooksConfig", "enabled"}, Value: "true"}}
			return []Target{{File: GeminiSystemFile(s), Shape: shape}}
		},
	}
}

// GeminiSystemFile is Gemini CLI's system-wide settings.
func GeminiSystemFile(s Site) string {
	dir := s.SystemDir("/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`)
	return cmp.Or(s.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(dir, "settings.json"))
}

func geminiShape(s Site) shapes.SharedJSON {
	handler := commandHandler(s.failingOpen("gemini-cli"), "name", "guard", "timeout", 1000*timeoutSeconds)
	return shapes.SharedJSON{Grammar: jsonedit.Grammar{Comments: true}, Entries: withStartUp(grouped("BeforeTool", "^run_shell_command$", handler))}
}

func geminiExtension(s Site) shapes.OwnFile {
	content, _ := shapes.SharedJSON{Entries: geminiShape(s).Entries[:1]}.Add(nil, shapes.Memo{}) // A new file can't be rejected.
	return shapes.OwnFile{Content: content, Launch: shapes.Launch{Script: s.failingOpen("gemini-cli")}, Signature: " hook gemini-cli"}
}
