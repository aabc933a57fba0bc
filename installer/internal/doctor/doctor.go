// Package doctor finds out whether one profile of one agent would call guard:
// by reading its settings as the agent does, and by starting the agent itself.
package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"guard/installer/internal/agents"
	"guard/installer/internal/jsonedit"
	"guard/installer/internal/shapes"
)

// Finding is one thing that is wrong, with its place and its fix.
type Finding struct {
	// Level is "error" when it leaves something unprotected, and otherwise "warning".
	Level string `json:"level"`
	File  string `json:"file,omitempty"`
	Cause string `json:"cause"`
	// Detail may quote a file or a program's output, and so never leaves the machine.
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix"`
}

// The levels of a Finding.
const (
	Error   = "error"
	Warning = "warning"
)

// FixOurs is the fix for whatever guard wrote itself.
const FixOurs = "run `guard doctor --fix`"

// Subject is a profile, seen from one working directory.
type Subject struct {
	Profile agents.Profile
	Site    agents.Site
	Cwd     string
	// SystemBinary is the guard of an install for all users, which need not be the person's own.
	SystemBinary string
	// ForAllUsers asks whether that install is in order, and not whether one person is protected.
	ForAllUsers bool
	// Quick forbids starting any program.
	Quick bool
}

// Route is one of guard's entries, by which the agent could reach it.
type Route struct {
	File   string
	Launch shapes.Launch
	// Blocked is why the agent would not use it.
	Blocked *Finding
	managed bool
	// applies is set when the matcher covers the shell, so that the entry can shadow a twin.
	applies bool
	// inProject entries only shadow their twins. They protect one folder, and doctor must not run what a repository wrote.
	inProject bool
	handler   jsonedit.Node
}

// Inspection is what the settings say.
type Inspection struct {
	Subject
	routes []*Route
	// absent says why an entry is not where it should be.
	absent []Finding
	notes  []Finding
}

// expert is what doctor knows about one agent beyond the files that guard writes.
type expert struct {
	inspect func(*Inspection)
	probe   func(*probe) error
	// projects lists the folders that the agent has been used in.
	projects func(Subject) []string
	// transcripts is a pattern below the profile, and shellCall the texts on a line that records a shell call.
	transcripts string
	shellCall   []string
}

func expertFor(agent string) expert {
	switch agent {
	case "claude-code":
		return expert{inspectClaude, probeClaude, claudeProjects, "projects/*/*.jsonl", []string{`"type":"tool_use"`, `"name":"Bash"`}}
	case "codex":
		return expert{inspectCodex, probeCodex, codexProjects, "sessions/*/*/*/*.jsonl", []string{`_call",`, `exec_command`, `"call_id"`}}
	case "gemini-cli":
		return expert{inspectGemini, probeGemini, trustedFolders, "tmp/*/chats/*", nil}
	case "qwen-code":
		return expert{inspectQwen, probeQwen, trustedFolders, "projects/*/chats/*", []string{`"functionCall"`, `"run_shell_command"`}}
	case "copilot-cli":
		return expert{inspectCopilot, probeCopilot, copilotProjects, "session-state/*/events.jsonl", []string{`"tool.execution_start"`, `"toolName":"bash"`}}
	case "opencode":
		return expert{inspect: inspectOpenCode, probe: probeOpenCode}
	}
	return expert{inspect: inspectOthers}
}

// Inspect reads the settings of every scope.
func Inspect(subject Subject) *Inspection {
	inspection := &Inspection{Subject: subject}
	expertFor(subject.Profile.ID).inspect(inspection)
	inspection.routes = slices.DeleteFunc(inspection.routes, func(route *Route) bool { return route.inProject })
	return inspection
}

// systemTargets returns the files of an install for all users.
func (s Subject) systemTargets() []agents.Target {
	s.Site.Binary = cmp.Or(s.SystemBinary, s.Site.Binary)
	return s.Profile.System(s.Site)
}

// Projects lists the folders that the profile has been used in.
func (s Subject) Projects() []string {
	if list := expertFor(s.Profile.ID).projects; list != nil {
		return list(s)
	}
	return nil
}

// Open returns the routes that nothing blocks.
func (n *Inspection) Open() []*Route {
	return slices.DeleteFunc(slices.Clone(n.routes), func(route *Route) bool { return route.Blocked != nil })
}

// Findings are errors when no route is open, and warnings when one is.
func (n *Inspection) Findings() (findings []Finding) {
	level := Warning
	if len(n.Open()) == 0 {
		level = Error
	}
	add := func(finding Finding, level string) {
		if finding.Level = level; !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	// An entry for all users makes the person's own unnecessary.
	covered := slices.ContainsFunc(n.Open(), func(route *Route) bool { return route.managed })
	for _, route := range n.routes {
		if route.Blocked != nil && (route.Blocked.Level != expected || level == Error) && !covered {
			add(*route.Blocked, level)
		}
	}
	for _, finding := range n.absent {
		if !covered {
			add(finding, level)
		}
	}
	for _, finding := range n.notes {
		add(finding, Warning)
	}
	return findings
}

// expected marks a block that is worth no warning while another route is open.
const expected = "expected"

func (n *Inspection) block(finding Finding, picked func(*Route) bool) {
	for _, route := range n.routes {
		if picked(route) && (route.Blocked == nil || route.Blocked.Level == expected) {
			route.Blocked = &finding
		}
	}
	// With no entry to block, the switch would otherwise be found only after a repair.
	if len(n.routes) == 0 && finding.Level != expected {
		n.absent = append(n.absent, finding)
	}
}

func everyRoute(*Route) bool { return true }

func unmanaged(route *Route) bool { return !route.managed }

// switchedOff words a switch that a person or an administrator has set. Guard never flips one.
func switchedOff(file, setting string) Finding {
	if file == "" {
		return Finding{File: "environment", Cause: setting + " switches the hook off", Fix: "unset " + setting + " where it is exported"}
	}
	return Finding{File: file, Cause: setting + " switches the hook off", Fix: "remove that setting; guard never changes a switch that someone set"}
}

func (n *Inspection) rejected(file string, err error) Finding {
	return Finding{File: file, Cause: n.Profile.Name + " does not accept this file", Detail: err.Error(), Fix: "correct the file, then " + FixOurs}
}

func missing(file string) Finding {
	return Finding{File: file, Cause: "guard's hook is not registered", Fix: FixOurs}
}

// scope is how one settings file counts.
type scope int

const (
	userScope scope = iota
	projectScope
	managedScope
)

// collect adds guard's entries in one settings file. covers says whether a matcher takes in the shell tools.
func (n *Inspection) collect(file settings, entry shapes.Entry, kind scope, covers func(matcher string) bool) {
	found := entry.Find(file.root)
	if kind == userScope && file.err != nil {
		n.absent = append(n.absent, n.rejected(file.name, file.err))
	} else if kind == userScope && len(found) == 0 {
		n.absent = append(n.absent, missing(file.name))
	}
	if len(found) > 1 && kind != projectScope {
		n.notes = append(n.notes, Finding{File: file.name, Cause: fmt.Sprintf("duplicate entries: guard is registered %d times", len(found)), Fix: FixOurs})
	}
	for _, ours := range found {
		route := &Route{File: file.name, Launch: shapes.LaunchOf(ours.Handler), managed: kind == managedScope, handler: ours.Handler}
		route.inProject, route.applies = kind == projectScope, covers(ours.Element.At("matcher").Str)
		if cause := n.flaw(route); cause != "" {
			route.Blocked = &Finding{File: file.name, Cause: cause, Fix: FixOurs}
			if kind != userScope {
				route.Blocked.Fix = "remove guard's entry from this file"
			}
			if kind == managedScope {
				route.Blocked.Fix = "run `sudo guard register-hooks --system`"
			}
		}
		n.routes = append(n.routes, route)
	}
}

func (n *Inspection) flaw(route *Route) string {
	timeout := route.handler.At("timeout")
	seconds := timeout.Num
	if n.Profile.ID == "gemini-cli" || n.Profile.ID == "qwen-code" && seconds >= 1000 {
		seconds /= 1000
	}
	switch {
	case !route.applies:
		return "the matcher of guard's entry does not cover the shell tools"
	case route.handler.At("type").Str != "command":
		return `guard's entry is not of type "command"`
	case (route.handler.At("async").Bool() || route.handler.At("asyncRewake").Bool()) && n.Profile.ID != "gemini-cli":
		return "guard's entry is async, so its verdict is ignored"
	case route.handler.At("if").Exists() && n.Profile.ID == "claude-code":
		return `guard's entry has an "if" condition, so it misses commands`
	case route.Launch.Argv != nil && n.Profile.ID != "claude-code":
		return `guard's entry has "args", which this agent ignores`
	case timeout.Exists() && (timeout.Type != gjson.Number || seconds < 1):
		return "the timeout of guard's entry is under a second"
	}
	return ""
}

// shadow handles an agent that runs only one of several entries with the same
// command and identity key: the first among routes. If that one is broken, so are its twins.
func shadow(routes []*Route, identity string) {
	for i, winner := range routes {
		for _, twin := range routes[i+1:] {
			same := winner.Launch.Equal(twin.Launch) && winner.handler.At(identity).Str == twin.handler.At(identity).Str
			if same && winner.applies && twin.applies {
				twin.Blocked, twin.applies = winner.Blocked, false
			}
		}
	}
}
