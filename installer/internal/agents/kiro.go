package agents

import (
	"github.com/tidwall/gjson"

	"guard/installer/internal/jsonedit"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
	"guard/internal/agent"
)

func kiro() Agent {
	return Agent{Setup: setup.Agent{
		Description: agent.MustFind("kiro"),
		Programs:    []string{"kiro", "kiro-cli"},
		Folder:      ".kiro",
		User:        kiroTargets,
	}}
}

func kiroTargets(site setup.Site) []setup.Target {
	hook := shapes.Object(
		"name", "guard",
		"trigger", "PreToolUse",
		"matcher", site.ToolPattern(),
		"action", shapes.Raw(setup.CommandHandler(site.Command())),
		"timeout", setup.TimeoutSeconds,
		"enabled", true,
	)
	isDisabled := func(content []byte) bool { return gjson.GetBytes(content, "hooks.0.enabled").Type == gjson.False }
	shape := shapes.OwnFile{
		Content:     jsonedit.Pretty(shapes.Object("version", "v1", "hooks", shapes.Raw("["+hook+"]"))),
		Launch:      shapes.Launch{Script: site.Command()},
		Signature:   " hook " + site.Agent.ID,
		SwitchedOff: isDisabled,
	}
	return []setup.Target{{File: site.File("hooks", "guard.json"), Shape: shape}}
}
