package agents

import (
	"guard/installer/internal/setup"
	"guard/internal/agent"
)

import _ "embed"

//go:embed pi.js
var piGlue string

func pi() Agent {
	return Agent{Setup: setup.Agent{
		Description: agent.MustFind("pi"),
		Tested:      true,
		Programs:    []string{"pi"},
		Package:     "pi-coding-agent",
		Folder:      ".pi/agent",
		User:        piTargets,
		Project:     setup.Project{Folder: ".pi"},
	}}
}

func piTargets(site setup.Site) []setup.Target {
	return []setup.Target{{File: site.File("extensions", "guard.js"), Shape: setup.Plugin(site, piGlue)}}
}
