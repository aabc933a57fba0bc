package agents

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard/installer/internal/shapes"
)

func kimiCode() Agent {
	return Agent{
		ID: "kimi-code", Name: "Kimi Code", Tested: true, Programs: "kimi", Folder: ".kimi-code", Also: ".kimi", Variable: "KIMI_CODE_HOME",
		User: func(s Site) []Target {
			hook := shapes.TOMLHook{Event: "PreToolUse", Matcher: "^(Bash|Shell)$", Command: s.command("kimi-code"), Timeout: timeoutSeconds, Rejects: kimiSchema}
			return []Target{{File: s.file("config.toml"), Mode: 0o600, Shape: hook}}
		},
	}
}

// kimiSchema checks one hook as Kimi Code 2.1.0 does. A single bad one makes it drop them all, silently.
func kimiSchema(hook map[string]any) error {
	events := strings.Fields(`PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionResult UserPromptSubmit UserPromptQueued
		TurnStarted Stop StopFailure Interrupt SessionStart SessionEnd SessionHeartbeat SubagentStart SubagentStop TaskStarted PreCompact PostCompact Notification`)
	for _, key := range append([]string{"event", "command"}, slices.Sorted(maps.Keys(hook))...) {
		text, isText := hook[key].(string)
		seconds, _ := hook[key].(int64)
		valid := map[string]bool{"event": slices.Contains(events, text), "command": text != "", "matcher": isText, "timeout": seconds >= 1 && seconds <= 600}
		if !valid[key] {
			return fmt.Errorf("%q in a [[hooks]] table is missing, unknown or has a wrong value, so the agent ignores every hook; correct it", key)
		}
	}
	return nil
}
