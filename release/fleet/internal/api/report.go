// Package api holds what workstations, the fleet's server and its readers send each other. Fields are only ever added.
package api

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
	"unicode"

	"guard/guard"
	"guard/installer"
	"guard/release"
)

// The server's routes for programs.
const (
	EnrollPath = "/api/v1/enroll"
	ReportPath = "/api/v1/report"
	// AccountReportPath takes a Report that an install for all users sends about one account.
	AccountReportPath = "/api/v1/report/account"
	StatusPath        = "/api/v1/status"
	MachinesPath      = "/api/v1/machines/"
	RosterPath        = "/api/v1/roster"
	BackupPath        = "/api/v1/backup"
)

// The limits of a report, which a workstation keeps to and the server enforces.
const (
	MaxReport = 256 << 10
	MaxRules  = 200
	// MaxGaps counts those of all profiles, and MaxGapRules the rules that one gap names.
	MaxGaps       = 60
	MaxGapRules   = 10
	MaxRepairs    = 50
	MaxExceptions = 50
	// MaxDays allows for the part of a day at each end of the counted days.
	MaxDays = CountedDays + 1
)

// Identity is one account on one machine.
type Identity struct {
	Machine string `json:"machine"`
	User    string `json:"user"`
}

// Name is how people write an identity.
func (i Identity) Name() string {
	if i.User == "" || i.Machine == "" {
		return i.User + i.Machine
	}
	return i.User + "@" + i.Machine
}

// IsValid reports whether both names are 1 to 255 bytes of text, without control characters.
func (i Identity) IsValid() bool {
	isName := func(name string) bool { return name != "" && len(name) <= 255 && Inert(name, "") == name }
	return isName(i.Machine) && isName(i.User)
}

// ParseName reads machine or user@machine. A directory's logins may have an @ of their own.
func ParseName(name string) Identity {
	at := strings.LastIndex(name, "@")
	return Identity{Machine: name[at+1:], User: name[:max(at, 0)]}
}

// Inert replaces the characters that can act on a terminal or reverse the text around them, except those in kept.
func Inert(text, kept string) string {
	return strings.Map(func(char rune) rune {
		// A status of a large fleet is megabytes of ASCII, which need no look-up in a table.
		isBidi := char > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, char)
		if (unicode.IsControl(char) || isBidi) && !strings.ContainsRune(kept, char) {
			return unicode.ReplacementChar
		}
		return char
	}, text)
}

// Enrolment asks for a credential.
type Enrolment struct {
	Identity
	// Replaces is the Succession of the machine's earlier credential,
	// by which a server at a new address knows its record.
	Replaces string `json:"replaces,omitempty"`
	// FirstName is the one under which the machine first enrolled, by which the server knows the events that it has.
	FirstName Identity `json:"first_name,omitzero"`
}

// Hash is how a credential is stored. It is random, so SHA-256 is enough.
func Hash(credential string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(credential))) }

// Succession shows that a credential is held, without giving it to a server that may be another one.
func Succession(credentialHash string) string { return Hash("replaces " + credentialHash) }

// Enrolled is the answer to an enrolment.
type Enrolled struct {
	ID         string `json:"id"`
	Credential string `json:"credential"`
}

// Receipt is the answer to a report that is safely stored.
type Receipt struct {
	// LiveProof asks the machine to prove each agent whose version changes.
	LiveProof bool `json:"live_proof"`
	// Accounts says that the server has AccountReportPath, which an older guard lacks.
	Accounts bool `json:"accounts,omitempty"`
	// History says that the server has BatchPath. LastEvent is the id of the last one that it got from this machine.
	History   bool   `json:"history,omitempty"`
	LastEvent string `json:"last_event,omitempty"`
}

// Failure is the body of every refusal.
type Failure struct {
	Error string `json:"error"`
}

// Report is doctor's report with what the fleet needs beside it. It holds no command and nothing from inside a file.
type Report struct {
	installer.Report
	Identity
	// Serial is absent from the reports of older guards.
	Serial        Serial   `json:"serial,omitzero"`
	Platform      string   `json:"platform"`
	GuardVersion  string   `json:"guard_version"`
	PolicyHash    string   `json:"policy_hash"`
	DisabledRules []string `json:"disabled_rules"`
	// PolicyFetched is when a policy from a repository was last the newest there, by the machine's clock.
	PolicyFetched time.Time `json:"policy_fetched,omitzero"`
	// PolicyEmpty says that the team's policy holds nothing.
	PolicyEmpty bool `json:"policy_empty,omitempty"`
	// LiftedRules counts what the user and the known projects lift.
	LiftedRules []LiftCount `json:"lifted_rules,omitempty"`
	// Update is absent on a machine without a channel.
	Update *release.Status `json:"update,omitempty"`
	// Rules counts the last CountedDays days.
	Rules []guard.RuleCount `json:"rules"`
	// Days counts the same time by day. It is absent if the log can't be read.
	Days []Day `json:"days,omitzero"`
	// LastHookFailure is by the machine's clock.
	LastHookFailure time.Time `json:"last_hook_failure,omitzero"`
	// Proofs are the latest live proofs, by agent.
	Proofs      map[string]Proof `json:"proofs,omitempty"`
	Uninstalled bool             `json:"uninstalled,omitempty"`
}

// LiftCount says who lifts a rule, wholly or for some commands, without naming a project.
type LiftCount struct {
	Rule string `json:"rule"`
	// User and Projects count the policy files that lift it.
	User     int `json:"user"`
	Projects int `json:"projects"`
}

// CountedDays is how far back a report counts stops and overrides.
const CountedDays = 30

// Proof says that this version of an agent was started, and was stopped by guard.
type Proof struct {
	AgentVersion string    `json:"agent_version"`
	Time         time.Time `json:"time"`
}
