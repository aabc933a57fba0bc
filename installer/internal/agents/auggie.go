package agents

import (
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
)

func auggie() Agent {
	return Agent{Setup: setup.Agent{
		Description: agent.MustFind("auggie"),
		Programs:    []string{"auggie"},
		Folder:      ".augment",
		User:        auggieTargets,
		System:      auggieSystemTargets,
	}}
}

// auggieTargets writes a script, which Auggie's documentation demands where others take a command.
func auggieTargets(site setup.Site) []setup.Target {
	script := site.File("hooks", "guard.sh")
	if site.OS == "windows" {
		script = site.File("hooks", "guard.cmd")
	}
	handler := setup.CommandHandler(script, "timeout", setup.TimeoutMilliseconds)
	entry := setup.GroupedEntry("PreToolUse", site.ToolPattern(), handler)
	shape := shapes.SharedJSON{Grammar: jsonedit.Lenient(), Entries: []shapes.Entry{entry}}
	return []setup.Target{setup.Script(site, script), {File: site.File("settings.json"), Shape: shape}}
}

func auggieSystemTargets(site setup.Site) []setup.Target {
	dirs := setup.SystemDirs{Linux: "/etc/augment", MacOS: "/etc/augment", Windows: `C:\ProgramData\Augment`}
	site.Dir = site.SystemDir(dirs)
	return auggieTargets(site)
}
