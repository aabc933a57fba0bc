// Package agents holds each coding agent's installer and doctor code: one file
// for an agent, or one folder for a big one. No other part of the installer names an agent.
//
// To add an agent, describe it in guard/internal/agent, write its file here, and add it to All.
package agents

import (
	"guard/installer/internal/agents/claude"
	"guard/installer/internal/agents/codex"
	"guard/installer/internal/agents/gemini"
	"guard/installer/internal/agents/qwen"
	"guard/installer/internal/doctor"
	"guard/installer/internal/setup"
	"guard/installer/internal/shapes"
)

// Agent is how guard is registered with one agent, and how doctor checks that.
type Agent struct {
	Setup  setup.Agent
	Doctor doctor.Checks
}

// All lists the agents, the tested ones first.
func All() []Agent {
	return []Agent{
		{Setup: claude.Setup(), Doctor: claude.Checks()},
		{Setup: codex.Setup(), Doctor: codex.Checks()},
		{Setup: gemini.Setup(), Doctor: gemini.Checks()},
		{Setup: qwen.Setup(), Doctor: qwen.Checks()},
		copilotCLI(),
		openCode(),
		kimiCode(),
		cline(),
		pi(),
		cursor(),
		vsCode(),
		windsurf(),
		devin(),
		droid(),
		kiro(),
		antigravity(),
		auggie(),
		crush(),
		amp(),
	}
}

// Find returns the agent with an id.
func Find(id string) (found Agent, known bool) {
	for _, candidate := range All() {
		if candidate.Setup.Description.ID == id {
			return candidate, true
		}
	}
	return Agent{}, false
}

// ReminderShape adds a start-up hook to the file that agent.ForReminder names. The hook is known again by mark.
func ReminderShape(command, mark string) shapes.Shape { return claude.ReminderShape(command, mark) }
