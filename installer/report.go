package installer

import (
	"time"

	"guard/guard/authoring"
	"guard/guard/coverage"
	"guard/installer/internal/doctor"
	"guard/installer/internal/setup"
)

const reportVersion = 1

// The values of a piece of evidence.
const (
	Yes        = "yes"
	No         = "no"
	NotChecked = "not checked"
	NotProven  = "not proven"
)

// How far a run of the stored command shows what the agent would get.
const (
	// Measured means that it ran in the shell that the real agent was seen to use on this operating system.
	Measured = string(setup.Measured)
	// Documented means that it ran in the shell that the agent's documentation or source names.
	Documented = string(setup.Documented)
	// NotTried means that the agent's shell is not here to try, so guard's binary was run without it.
	NotTried = string(setup.NotTried)
)

// CountedElsewhere is the CoverageUnknown of settings that have no calls of their own, such as those for all users.
const CountedElsewhere = "these calls are counted with another profile or account"

// Finding is one thing that is wrong: its Level ("error" or "warning"), File, Cause and Fix.
type Finding = doctor.Finding

// Report is what doctor found.
type Report struct {
	// Version is that of the format. Fields are only ever added.
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Dir     string    `json:"dir"`
	// Protected is set when there is an agent, every agent is protected, and the machine has no error.
	Protected bool              `json:"protected"`
	Binary    Binary            `json:"binary"`
	Layers    []authoring.Layer `json:"policy_layers"`
	Agents    []AgentReport     `json:"agents"`
	// Findings are about the machine as a whole, and OtherProjects about repositories that switch the hook off.
	Findings      []Finding `json:"findings"`
	OtherProjects []Finding `json:"other_projects"`
	Copies        Copies    `json:"copies"`
	// Lifted lists what the user's policy lifts, then this project's, then those of the other known projects.
	Lifted []authoring.Lift `json:"lifted,omitempty"`
	// Exceptions are the rules in Dir that are only for some people, or only for a time.
	Exceptions []authoring.Exception `json:"exceptions,omitempty"`
	// Repairs are those that a sync made just before this report.
	Repairs []Repair `json:"repairs,omitempty"`
}

// Copies is the store that `guard undo` restores from.
type Copies struct {
	Dir string `json:"dir"`
	// Bytes is about how much of the disk it takes.
	Bytes int64 `json:"bytes"`
}

// AgentReport is the four kinds of evidence for one profile of one agent.
type AgentReport struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Profile string `json:"profile"`
	// Tested is false for an agent that is supported from its documentation alone.
	Tested    bool `json:"tested"`
	Protected bool `json:"protected"`
	// Registered says that the settings, read as the agent reads them, lead to guard.
	Registered string `json:"registered"`
	// Answers says that the stored command denies a canary and passes a harmless command.
	Answers string `json:"answers"`
	// ShellEvidence says whether that answer came through the agent's shell: Measured, Documented or NotTried.
	ShellEvidence string `json:"shell_evidence,omitempty"`
	// Seen is when the agent last really called the hook.
	Seen time.Time `json:"seen,omitzero"`
	// Proven says that the real agent was started, and was stopped by guard.
	Proven          string    `json:"proven"`
	NotProvenReason string    `json:"not_proven_reason,omitempty"`
	Findings        []Finding `json:"findings"`
	// Version is the agent's own, if it is known.
	Version string `json:"version,omitempty"`
	// Coverage is absent where the agent's transcripts can't be read, and CoverageUnknown then says why.
	Coverage        *coverage.Counts `json:"coverage,omitempty"`
	CoverageUnknown string           `json:"coverage_unknown,omitempty"`
	// UnreadTranscript is the file that CoverageUnknown is about. It names a project, so it never leaves the machine.
	UnreadTranscript string `json:"unread_transcript,omitempty"`
	// Gaps are the latest ones of the counted days, the newest first. An open one is also an error among Findings.
	Gaps []coverage.Gap `json:"gaps,omitempty"`
}

// Repair is a profile that was unprotected until a sync mended it.
type Repair struct {
	Agent   string `json:"agent"`
	Profile string `json:"profile"`
	Cause   string `json:"cause"`
	// Time is set in the report to the fleet, which may hear of the repair much later.
	Time time.Time `json:"time,omitzero"`
}
