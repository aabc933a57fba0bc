package agents

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

// inEffect returns the target that hides the fallback when its file exists.
func inEffect(s Site, hiding, fallback Target) []Target {
	if s.Removing {
		return []Target{hiding, fallback}
	}
	if _, err := os.Stat(hiding.File); err == nil {
		return []Target{hiding}
	}
	return []Target{fallback}
}

func flat(event, handler string) []shapes.Entry {
	return []shapes.Entry{{Path: []string{"hooks", event}, Handler: handler}}
}

func cursor() Agent {
	target := func(s Site, dir string) []Target {
		command := s.posix("cursor")
		if s.OS == "windows" {
			command = s.powerShell("cursor")
		}
		return []Target{{File: filepath.Join(dir, "hooks.json"), Shape: shapes.SharedJSON{
			Grammar: jsonedit.Grammar{Comments: true}, Skeleton: `{"version":1}`,
			Entries: flat("beforeShellExecution", shapes.Object("command", command, "timeout", timeoutSeconds)),
			Pins:    []shapes.Pin{{Path: []string{"version"}, Value: "1"}},
		}}}
	}
	return Agent{
		ID: "cursor", Name: "Cursor", Reloads: true, Programs: "cursor cursor-agent", Folder: ".cursor",
		User: func(s Site) []Target { return target(s, s.Dir) },
		System: func(s Site) []Target {
			return target(s, s.SystemDir("/etc/cursor", "/Library/Application Support/Cursor", `C:\ProgramData\Cursor`))
		},
	}
}

// windsurf is Cascade, the older of the two agents in that editor. The other is devin.
func windsurf() Agent {
	target := func(s Site, dir string) Target {
		handler := shapes.Object("command", s.posix("windsurf"), "powershell", s.powerShell("windsurf"), "show_output", true)
		return Target{File: filepath.Join(dir, "hooks.json"), Shape: shapes.SharedJSON{Entries: flat("pre_run_command", handler)}}
	}
	return Agent{
		ID: "windsurf", Name: "Windsurf", Programs: "windsurf", Folder: ".codeium/windsurf", Shell: "bash",
		User: func(s Site) []Target { return []Target{target(s, s.Dir)} },
		System: func(s Site) []Target {
			return inEffect(s,
				target(s, s.SystemDir("/etc/devin", "/Library/Application Support/Devin", `C:\ProgramData\Devin`)),
				target(s, s.SystemDir("/etc/windsurf", "/Library/Application Support/Windsurf", `C:\ProgramData\Windsurf`)))
		},
	}
}

func devin() Agent {
	return Agent{
		ID: "devin", Name: "Devin", Programs: "devin", Folder: "$XDG/devin", Also: "AppData/Roaming/devin",
		User: func(s Site) []Target {
			entry := grouped("PreToolUse", "^exec$", commandHandler(s.command("devin"), "timeout", timeoutSeconds))
			return []Target{{File: s.file("config.json"), Shape: shapes.SharedJSON{Grammar: jsonedit.Lenient(), Entries: []shapes.Entry{entry}}}}
		},
	}
}

func kiro() Agent {
	return Agent{
		ID: "kiro", Name: "Kiro", Programs: "kiro kiro-cli", Folder: ".kiro", Variable: "KIRO_HOME",
		User: func(s Site) []Target {
			hook := shapes.Object("name", "guard", "trigger", "PreToolUse",
				"matcher", "^(execute_bash|execute_pwsh|control_bash_process|control_pwsh_process|shell)$",
				"action", shapes.Raw(commandHandler(s.command("kiro"))), "timeout", timeoutSeconds, "enabled", true)
			return []Target{{File: s.file("hooks", "guard.json"), Shape: shapes.OwnFile{
				Content: jsonedit.Pretty(shapes.Object("version", "v1", "hooks", shapes.Raw("["+hook+"]"))),
				Launch:  shapes.Launch{Script: s.command("kiro")}, Signature: " hook kiro",
				SwitchedOff: func(content []byte) bool { return gjson.GetBytes(content, "hooks.0.enabled").Type == gjson.False },
			}}}
		},
	}
}

func antigravity() Agent {
	return Agent{
		ID: "antigravity", Name: "Antigravity", Programs: "agy", Folder: ".gemini/config", Borrows: true, Traces: ".gemini/antigravity*",
		User: func(s Site) []Target {
			command := s.failingOpen("antigravity")
			if s.OS == "windows" {
				command = s.command("antigravity") + " || exit 0"
			}
			entry := grouped("PreToolUse", "run_command", commandHandler(command, "timeout", timeoutSeconds))
			entry.Path[0] = "guard"
			return []Target{{File: s.file("hooks.json"), Shape: shapes.SharedJSON{Entries: []shapes.Entry{entry}}}}
		},
	}
}

// cline has one script per event, usually in a folder that its extension and its CLI both read.
func cline() Agent {
	return Agent{
		ID: "cline", Name: "Cline", Tested: true, Reloads: true, Programs: "cline", Folder: "Documents/Cline",
		Traces: ".cline .vscode/extensions/saoudrizwan.claude-dev-*",
		User: func(s Site) []Target {
			if s.OS == "windows" {
				source := "# Written by `guard install`.\n" + strings.Replace(s.powerShell("cline"), "& ", "[Console]::In.ReadToEnd() | & ", 1) + "\n"
				return []Target{{File: s.file("Hooks", "PreToolUse.ps1"), Shape: shapes.OwnFile{Content: []byte(source), Launch: s.argv("cline"), Signature: "`guard install`"}}}
			}
			targets := []Target{script(s, "cline", s.file("Hooks", "PreToolUse"))}
			// The extension asks the desktop for the documents folder, whose name may be translated.
			documents := strings.Replace(Dotenv(resolve(s.Workstation, "$XDG/user-dirs.dirs"))["XDG_DOCUMENTS_DIR"], "$HOME", s.Home, 1)
			if dir := filepath.Join(documents, "Cline"); filepath.IsAbs(documents) && dir != s.Dir {
				targets = append(targets, script(s, "cline", filepath.Join(dir, "Hooks", "PreToolUse")))
			}
			return targets
		},
	}
}

// script is for an agent that runs a file and not a command.
func script(s Site, agent, file string) Target {
	source := "#!/bin/sh\n# Written by `guard install`. `guard uninstall` removes it.\nexec " + s.posix(agent) + "\n"
	if s.OS == "windows" {
		source = "@rem Written by `guard install`.\n@" + s.command(agent) + "\n"
	}
	return Target{File: file, Mode: 0o755, Shape: shapes.OwnFile{
		Content: []byte(source), Launch: shapes.Launch{Argv: []string{file}}, Call: s.command(agent), Signature: "Written by `guard install`",
	}}
}
