package agents

import (
	"embed"
	"path/filepath"
	"strings"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

//go:embed plugins/*.js
var pluginSources embed.FS

// plugin is for the agents whose hooks are code: the part that runs guard, and the agent's own glue.
func plugin(s Site, agent string) shapes.OwnFile {
	shared, _ := pluginSources.ReadFile("plugins/run_guard.js")
	glue, _ := pluginSources.ReadFile("plugins/" + agent + ".js")
	source := strings.NewReplacer(`"GUARD_BINARY"`, jsonedit.Quote(s.Binary), `"GUARD_AGENT"`, jsonedit.Quote(agent), "\r\n", "\n").
		Replace(string(shared) + "\n" + string(glue))
	return shapes.OwnFile{Content: []byte(source), Launch: s.argv(agent), Signature: "Written by `guard install`"}
}

func openCode() Agent {
	return Agent{
		ID: "opencode", Name: "OpenCode", Tested: true, Programs: "opencode",
		Folder: "$XDG/opencode", Also: ".config/opencode", Traces: ".opencode", Variable: "OPENCODE_CONFIG_DIR",
		User: func(s Site) []Target {
			return []Target{{File: s.file("plugins", "guard.js"), Shape: plugin(s, "opencode")}}
		},
		System: func(s Site) []Target {
			source := filepath.Join(OpenCodeSystemDir(s), "guard.js")
			listed := shapes.SharedJSON{Grammar: jsonedit.Lenient(), Entries: []shapes.Entry{{Path: []string{"plugin"}, Handler: jsonedit.Quote(source)}}}
			return []Target{{File: source, Shape: plugin(s, "opencode")}, {File: filepath.Join(OpenCodeSystemDir(s), "opencode.json"), Shape: listed}}
		},
	}
}

// OpenCodeSystemDir holds OpenCode's managed settings.
func OpenCodeSystemDir(s Site) string {
	return s.SystemDir("/etc/opencode", "/Library/Application Support/opencode", `C:\ProgramData\opencode`)
}

func pi() Agent {
	return Agent{
		ID: "pi", Name: "Pi", Tested: true, Programs: "pi", Package: "pi-coding-agent", Folder: ".pi/agent", Variable: "PI_CODING_AGENT_DIR",
		User: func(s Site) []Target {
			return []Target{{File: s.file("extensions", "guard.js"), Shape: plugin(s, "pi")}}
		},
	}
}

func amp() Agent {
	return Agent{
		ID: "amp", Name: "Amp", Programs: "amp", Folder: ".config/amp",
		User: func(s Site) []Target { return []Target{{File: s.file("plugins", "guard.ts"), Shape: plugin(s, "amp")}} },
	}
}
