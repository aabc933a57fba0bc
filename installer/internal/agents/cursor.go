package agents

import (
	"strings"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
)

func cursor() Agent {
	return Agent{Setup: setup.Agent{
		Description: agent.MustFind("cursor"),
		Reloads:     true,
		Programs:    []string{"cursor", "cursor-agent"},
		Folder:      ".cursor",
		User:        cursorTargets,
		System:      cursorSystemTargets,
		Project:     setup.Project{Folder: ".cursor"},
	}}
}

func cursorTargets(site setup.Site) []setup.Target {
	command := site.POSIXCommand()
	if site.OS == "windows" {
		// Cursor puts the command after a pipe, where a statement such as try can't stand.
		command = site.PowerShellCall()
	}
	handler := shapes.Object("command", command, "timeout", site.TimeoutSeconds())
	shape := shapes.SharedJSON{
		Grammar:  jsonedit.Grammar{Comments: true},
		Skeleton: `{"version":1}`,
		Entries:  []shapes.Entry{setup.FlatEntry("beforeShellExecution", handler)},
		Pins:     []shapes.Pin{{Path: []string{"version"}, Value: "1"}},
	}
	if !site.FirstRelease {
		// File tools reach only this event. So does the shell, which the matcher keeps from being judged twice.
		matcher := strings.Join(site.Agent.MatchedFileTools(), "|")
		forFiles := shapes.Object("command", command, "matcher", matcher, "timeout", site.TimeoutSeconds())
		shape.Entries = append(shape.Entries, setup.FlatEntry("preToolUse", forFiles))
	}
	return []setup.Target{{File: site.File("hooks.json"), Shape: shape}}
}

func cursorSystemTargets(site setup.Site) []setup.Target {
	site.Dir = site.SystemDir(setup.SystemDirs{
		Linux:   "/etc/cursor",
		MacOS:   "/Library/Application Support/Cursor",
		Windows: `C:\ProgramData\Cursor`,
	})
	return cursorTargets(site)
}
