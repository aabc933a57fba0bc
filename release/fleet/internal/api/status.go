package api

import (
	"strings"
	"time"

	"guard/guard"
)

// State is the answer about one machine.
type State string

// The states of a machine.
const (
	Unprotected State = "unprotected"
	NeverSeen   State = "never seen"
	Silent      State = "silent"
	Outdated    State = "outdated"
	Protected   State = "protected"
)

// States lists them, the worst first.
func States() []State { return []State{Unprotected, NeverSeen, Silent, Outdated, Protected} }

// Standing is a state with its reason. A protected machine's Cause, if it has one, is a warning.
type Standing struct {
	State State  `json:"state"`
	Cause string `json:"cause,omitempty"`
	Fix   string `json:"fix,omitempty"`
}

// FleetOption stands in the server's advice for the option that enrols a machine.
// The server does not know the address by which people reach it, so whoever shows the advice calls WithAddress.
const FleetOption = "--fleet URL"

// WithAddress fills the server's address into each FleetOption.
func WithAddress(advice, address string) string {
	return strings.ReplaceAll(advice, FleetOption, "--fleet "+address)
}

// ChecksumHeader holds a backup's SHA-256 in hex. Unlike Content-Length, a proxy does not replace it.
const ChecksumHeader = "Guard-Backup-Sha256"

// Machine is one line of the status. One that is only on the roster has no ID.
type Machine struct {
	ID string `json:"id,omitempty"`
	Identity
	Standing
	// LastReport is by the server's clock.
	LastReport   time.Time `json:"last_report,omitzero"`
	GuardVersion string    `json:"guard_version,omitempty"`
	// RolloutCode stands for the machine in a channel's manifest.
	RolloutCode string `json:"rollout_code,omitempty"`
	// Lifts are the rules that its user or one of its projects lifts.
	Lifts []string `json:"lifts,omitempty"`
	// CloneOf is the id of the machine whose credential it was cloned with.
	CloneOf string `json:"clone_of,omitempty"`
	// Host is the id of the install for all users that reports for this account.
	Host string `json:"host,omitempty"`
	// Note is the rest of the machine's row in the roster.
	Note string `json:"note,omitempty"`
}

// Status is the whole fleet at one moment.
type Status struct {
	// Version is that of the format.
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Protected is set when there is a machine, and every one is protected.
	Protected bool          `json:"protected"`
	Totals    map[State]int `json:"totals"`
	// Channel is absent unless the server serves one.
	Channel *Channel `json:"channel,omitempty"`
	Rollout *Rollout `json:"rollout,omitempty"`
	// Active machines have a credential, and have reported in the last CountedDays days.
	// The figures from Coverage to Activity count only those, and not the Inactive ones.
	Active   int      `json:"active"`
	Inactive int      `json:"inactive"`
	Coverage Coverage `json:"coverage"`
	// Uncovered are the machines with unguarded calls, the worst first.
	Uncovered []Uncovered `json:"uncovered"`
	// Releases are the versions in use, the newest first.
	Releases []Release `json:"releases"`
	Policies []Policy  `json:"policies"`
	// Rules are the most overridden first.
	Rules      []guard.RuleCount `json:"rules"`
	Lifts      []Lift            `json:"lifts"`
	Exceptions []Exception       `json:"exceptions,omitempty"`
	Activity   Activity          `json:"activity"`
	// Webhook is absent unless the server has one.
	Webhook *Webhook `json:"webhook,omitempty"`
	// Refused counts the machines that, in the last day, reported with a credential which the store never gave out.
	Refused int `json:"refused,omitempty"`
	// Machines are the worst first.
	Machines []Machine `json:"machines"`
}

// Channel is what the served channel offers.
type Channel struct {
	Version string `json:"version"`
	Rollout int    `json:"rollout"`
	// Expires is when the manifest or the key list does, whichever is first.
	Expires time.Time `json:"expires"`
	// Renewal says how to renew it, once that is due.
	Renewal string `json:"renewal,omitempty"`
}

// Release is how many machines run a version, and how many are offered it.
type Release struct {
	Version  string `json:"version"`
	Machines int    `json:"machines"`
	Offered  int    `json:"offered"`
}

// Change is a machine's entering a state.
type Change struct {
	Time  time.Time `json:"time"`
	State State     `json:"state"`
	Cause string    `json:"cause,omitempty"`
}

// Detail is all that the server knows of one machine.
type Detail struct {
	Machine
	Enrolled time.Time `json:"enrolled"`
	Coverage Coverage  `json:"coverage"`
	// Revoked says that it has no credential, for the page.
	Revoked bool `json:"-"`
	// History and Incidents are the newest first.
	History   []Change   `json:"history"`
	Incidents []Incident `json:"incidents"`
	Report    *Report    `json:"report,omitempty"`
}
