package doctor

import (
	"slices"

	"guard/installer/internal/edit/jsonedit"
	"guard/internal/agent"
)

// Origin is whose settings an entry is in.
type Origin int

const (
	// User is the person's own profile.
	User Origin = iota
	// Project entries protect one repository. They count only if doctor knows their text.
	Project
	// Managed is an administrator's settings for all users.
	Managed
)

// entryFix says how to put right an entry of this origin.
func (o Origin) entryFix() string {
	switch o {
	case Project:
		return ProjectFix + ", or remove guard's entry from this file"
	case Managed:
		return "run `sudo guard register-hooks --system`"
	}
	return RunFix
}

// Route is one of guard's entries, by which the agent could reach it.
type Route struct {
	File   string
	Origin Origin
	Launch agent.Launch
	// Handler is the entry's JSON. It is empty for a script or a plugin.
	Handler jsonedit.Node
	// Selected is set when the agent picks the entry for a shell call. Only then can it replace a duplicate.
	Selected bool
	// Incomplete says why the agent, which calls guard before a shell call, does not do so at every other event.
	Incomplete *Finding
	// isAsWritten is set for a project's route whose file is just as guard would write it.
	isAsWritten bool
	// blocked is why the agent would not use the entry, or nil.
	blocked *block
}

type block struct {
	finding Finding
	// expected blocks are part of normal use, and are worth no warning while another route is open.
	expected bool
	// holdsForNew is set if it would also block an entry that is added to the person's settings.
	holdsForNew bool
}

// EveryRoute picks all routes.
func EveryRoute(*Route) bool { return true }

// Unmanaged picks the routes that are not an administrator's.
func Unmanaged(route *Route) bool { return route.Origin != Managed }

// InFile picks the routes in one file.
func InFile(file string) func(*Route) bool {
	return func(route *Route) bool { return route.File == file }
}

// Inspection is what the settings say. An agent's checks first add the routes, then block those that it would not use.
type Inspection struct {
	Subject Subject
	Routes  []*Route
	absent  []Finding
	notes   []Finding
}

// Absent records why an entry is not where it should be.
func (in *Inspection) Absent(finding Finding) { in.absent = append(in.absent, finding) }

// Note records a warning that blocks no route.
func (in *Inspection) Note(finding Finding) { in.notes = append(in.notes, finding) }

// Block records why the agent would not use some routes. A route keeps its first reason.
func (in *Inspection) Block(finding Finding, picks func(*Route) bool) {
	in.block(&block{finding: finding, holdsForNew: picks(&Route{Origin: User})}, picks)
	// With no entry to block, the switch would otherwise be found only after a repair.
	if len(in.Routes) == 0 {
		in.Absent(finding)
	}
}

// BlockAsExpected is Block for a reason that is part of normal use, such as an untrusted folder.
func (in *Inspection) BlockAsExpected(finding Finding, picks func(*Route) bool) {
	in.block(&block{finding: finding, expected: true}, picks)
}

func (in *Inspection) block(reason *block, picks func(*Route) bool) {
	for _, route := range in.Routes {
		if picks(route) && (route.blocked == nil || route.blocked.expected) {
			route.blocked = reason
		}
	}
}

// BlockIfRejected is for files without which the agent runs no hook.
func (in *Inspection) BlockIfRejected(files ...Settings) {
	for _, file := range files {
		if file.Err != nil {
			in.Block(in.Subject.Rejected(file.File, file.Err), EveryRoute)
		}
	}
}

// Open returns the routes that nothing blocks.
func (in *Inspection) Open() []*Route {
	return slices.DeleteFunc(slices.Clone(in.Routes), func(route *Route) bool { return route.blocked != nil })
}

// Findings are errors when no route is open, and warnings when one is.
func (in *Inspection) Findings() (findings []Finding) {
	add := func(finding Finding, level string) {
		finding.Level = level
		if !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	open := in.Open()
	level := Warning
	if len(open) == 0 {
		level = Error
	}
	// An entry for all users makes the person's own unnecessary.
	coveredForAll := slices.ContainsFunc(open, func(route *Route) bool { return route.Origin == Managed })
	if !coveredForAll {
		for _, route := range in.Routes {
			if route.blocked != nil && (!route.blocked.expected || level == Error) {
				add(route.blocked.finding, level)
			}
		}
	}
	// Nor would the person's own get past what has switched that one off.
	isOffForAll := func(route *Route) bool {
		return route.Origin == Managed && route.blocked != nil && route.blocked.holdsForNew
	}
	if !coveredForAll && !slices.ContainsFunc(in.Routes, isOffForAll) {
		for _, finding := range in.absent {
			add(finding, level)
		}
	}
	oneIsComplete := slices.ContainsFunc(open, func(route *Route) bool { return route.Incomplete == nil })
	if len(open) > 0 && !oneIsComplete {
		add(*open[0].Incomplete, Warning)
	}
	for _, finding := range in.notes {
		add(finding, Warning)
	}
	return findings
}

// Deduplicate is for an agent that runs only the first of several entries with the same
// command and the same value under identityKey. If that one is broken, so are the others.
func Deduplicate(routes []*Route, identityKey string) {
	for i, first := range routes {
		for _, later := range routes[i+1:] {
			if !first.Selected || !later.Selected || !first.Launch.Equal(later.Launch) {
				continue
			}
			if first.Handler.At(identityKey).Str == later.Handler.At(identityKey).Str {
				later.blocked = first.blocked
				later.Selected = false
			}
		}
	}
}
