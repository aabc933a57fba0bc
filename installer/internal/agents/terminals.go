package agents

import (
	"path/filepath"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

func droid() Agent {
	shape := func(s Site, path ...string) shapes.SharedJSON {
		entry := grouped("PreToolUse", "Execute", commandHandler(s.command("droid"), "timeout", timeoutSeconds))
		entry.Path = path
		return shapes.SharedJSON{Grammar: jsonedit.Grammar{Comments: true}, Entries: []shapes.Entry{entry}}
	}
	return Agent{
		ID: "droid", Name: "Factory Droid", Programs: "droid", Folder: ".factory", Variable: "FACTORY_HOME_OVERRIDE", Below: ".factory",
		User: func(s Site) []Target {
			// Creating hooks.json would hide the person's own hooks in settings.json.
			return inEffect(s,
				Target{File: s.file("hooks.json"), Shape: shape(s, "PreToolUse")},
				Target{File: s.file("settings.json"), Shape: shape(s, "hooks", "PreToolUse")})
		},
		System: func(s Site) []Target {
			dir := s.SystemDir("/etc/factory", "/Library/Application Support/Factory", `C:\Program Files\Factory`)
			return []Target{{File: filepath.Join(dir, "settings.json"), Shape: shape(s, "hooks", "PreToolUse")}}
		},
	}
}

// auggie's documentation demands a script where the others take a command.
func auggie() Agent {
	targets := func(s Site, dir string) []Target {
		wrapper := filepath.Join(dir, "hooks", "guard.sh")
		if s.OS == "windows" {
			wrapper = filepath.Join(dir, "hooks", "guard.cmd")
		}
		entry := grouped("PreToolUse", "^(launch-process|bash)$", commandHandler(wrapper, "timeout", 1000*timeoutSeconds))
		return []Target{
			script(s, "auggie", wrapper),
			{File: filepath.Join(dir, "settings.json"), Shape: shapes.SharedJSON{Grammar: jsonedit.Lenient(), Entries: []shapes.Entry{entry}}},
		}
	}
	return Agent{
		ID: "auggie", Name: "Auggie", Programs: "auggie", Folder: ".augment",
		User: func(s Site) []Target { return targets(s, s.Dir) },
		System: func(s Site) []Target {
			return targets(s, s.SystemDir("/etc/augment", "/etc/augment", `C:\ProgramData\Augment`))
		},
	}
}

// crush has a POSIX shell built in, on Windows too.
func crush() Agent {
	target := func(s Site, dir string) []Target {
		handler := shapes.Object("name", "guard", "matcher", "^bash$", "command", s.posix("crush"), "timeout", timeoutSeconds)
		return []Target{{File: filepath.Join(dir, "crush.json"), Shape: shapes.SharedJSON{Entries: flat("PreToolUse", handler)}}}
	}
	return Agent{
		ID: "crush", Name: "Crush", Programs: "crush", Folder: "$XDG/crush", Variable: "CRUSH_GLOBAL_CONFIG",
		User: func(s Site) []Target { return target(s, s.Dir) },
		System: func(s Site) []Target {
			if s.OS == "windows" {
				return nil
			}
			return target(s, s.SystemDir("/etc/crush", "/etc/crush", ""))
		},
	}
}
