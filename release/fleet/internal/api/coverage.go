package api

import (
	"fmt"
	"strings"
	"time"

	"guard/guard/coverage"
	"guard/installer"
	"guard/internal/textfmt"
)

// Coverage says how many of the agents' calls went through guard, on one machine or on many.
type Coverage struct {
	// Counts is absent unless some profile's calls are known, so that unknown is never read as zero.
	*coverage.Counts
	// Profiles is how many there are. The UnknownProfiles among them are not in Counts.
	Profiles        int `json:"profiles"`
	UnknownProfiles int `json:"unknown_profiles"`
	OpenGaps        int `json:"open_gaps"`
}

// CoverageOf sums up a machine's profiles.
func CoverageOf(agents []installer.AgentReport) (sum Coverage) {
	for _, agent := range agents {
		if agent.CoverageUnknown == installer.CountedElsewhere {
			continue
		}
		own := Coverage{Counts: agent.Coverage, Profiles: 1}
		if agent.Coverage == nil {
			own.UnknownProfiles = 1
		}
		for _, gap := range agent.Gaps {
			if gap.Open {
				own.OpenGaps++
			}
		}
		sum.Add(own)
	}
	return sum
}

// Add counts more profiles in.
func (c *Coverage) Add(more Coverage) {
	c.Profiles += more.Profiles
	c.UnknownProfiles += more.UnknownProfiles
	c.OpenGaps += more.OpenGaps
	if more.Counts == nil {
		return
	}
	if c.Counts == nil {
		c.Counts = &coverage.Counts{}
	}
	c.Calls += more.Calls
	c.Unguarded += more.Unguarded
	c.MissedStops += more.MissedStops
}

// String is the coverage in a sentence or two, or "" if there is no profile.
func (c Coverage) String() string {
	if c.Profiles == 0 {
		return ""
	}
	if c.UnknownProfiles == 0 && c.Counts != nil {
		return c.Describe() + "."
	}
	unknown := fmt.Sprintf("Unknown for %s of %s.",
		textfmt.Number(c.UnknownProfiles), textfmt.Count(c.Profiles, "profile"))
	if c.Counts == nil {
		return unknown
	}
	return c.Describe() + ". " + unknown
}

// Uncovered is a machine on which calls ran without guard.
type Uncovered struct {
	ID string `json:"id"`
	Identity
	Coverage Coverage `json:"coverage"`
	// Gap is its newest open one, or else its newest.
	Gap *Incident `json:"gap,omitempty"`
}

// IncidentKind says what happened.
type IncidentKind string

// The kinds of incident.
const (
	IncidentGap    IncidentKind = "gap"
	IncidentRepair IncidentKind = "repair"
)

// Incident is a gap or a repair in one profile. Either can come and go between two reports, with no change of state.
type Incident struct {
	// ID is the same in every report that tells of it.
	ID   string       `json:"id"`
	Kind IncidentKind `json:"kind"`
	// Time is that of the repair, or of the gap's first call, by the server's clock.
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Profile string    `json:"profile"`
	Cause   string    `json:"cause"`

	// The rest belongs to a gap. Open is set while the machine's latest report says so.
	Fix         string   `json:"fix,omitempty"`
	Unguarded   int      `json:"unguarded,omitempty"`
	MissedStops int      `json:"missed_stops,omitempty"`
	Rules       []string `json:"rules,omitempty"`
	Open        bool     `json:"open,omitempty"`
}

// Label is "open gap", "closed gap" or "repair".
func (i Incident) Label() string {
	switch {
	case i.Kind != IncidentGap:
		return string(i.Kind)
	case i.Open:
		return "open gap"
	}
	return "closed gap"
}

// Advice is the fix, for as long as there is something to mend.
func (i Incident) Advice() string {
	if !i.Open {
		return ""
	}
	return i.Fix
}

// Extent says what a gap let through, and is "" for a repair.
func (i Incident) Extent() string {
	if i.Kind != IncidentGap {
		return ""
	}
	extent := textfmt.Count(i.Unguarded, "unguarded call")
	if i.MissedStops > 0 {
		extent += ", " + textfmt.Number(i.MissedStops) + " of which would have been stopped"
	}
	if len(i.Rules) > 0 {
		extent += " (" + strings.Join(i.Rules, ", ") + ")"
	}
	return extent
}
