package agents

import (
	"guard/installer/internal/setup"
	"guard/internal/agent"
)

import _ "embed"

//go:embed amp.js
var ampGlue string

func amp() Agent {
	return Agent{Setup: setup.Agent{
		Description: agent.MustFind("amp"),
		Programs:    []string{"amp"},
		Folder:      ".config/amp",
		User:        ampTargets,
		Project:     setup.Project{Folder: ".amp"},
	}}
}

func ampTargets(site setup.Site) []setup.Target {
	return []setup.Target{{File: site.File("plugins", "guard.ts"), Shape: setup.Plugin(site, ampGlue)}}
}
