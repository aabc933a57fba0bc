package api

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// The history's routes.
const (
	// BatchPath takes a Batch from a machine.
	BatchPath  = "/api/v1/report/events"
	EventsPath = "/api/v1/events"
	AuditPath  = "/api/v1/audit"
)

// The limits of a batch. The server answers a larger one with 413.
const (
	MaxBatchEvents = 500
	MaxBatchBytes  = 512 << 10
)

// Kind says what a HistoryEvent is about.
type Kind string

// The kinds that the server finds out for itself, and then those that come from a machine's log.
const (
	KindState  Kind = "state"
	KindGap    Kind = "gap"
	KindRepair Kind = "repair"
	KindUpdate Kind = "update"
	KindAdmin  Kind = "admin"

	KindStop     Kind = "stop"
	KindAsk      Kind = "ask"
	KindOverride Kind = "override"
	KindLoss     Kind = "loss"
	KindUndo     Kind = "undo"
)

// Kinds lists them all.
func Kinds() []Kind {
	return []Kind{
		KindState, KindGap, KindRepair, KindUpdate, KindAdmin, KindStop, KindAsk, KindOverride, KindLoss, KindUndo,
	}
}

// IsLogged reports whether events of this kind come from a machine's log.
func (k Kind) IsLogged() bool {
	return k == KindStop || k == KindAsk || k == KindOverride || k == KindLoss || k == KindUndo
}

// Removed is the last state of a machine that has left the fleet. Only the history has it.
const Removed State = "removed"

// The outcomes of an ask.
const (
	Approved    = "approved"
	NotApproved = "not approved"
)

// HistoryEvent is one thing that happened.
type HistoryEvent struct {
	// MachineID and Identity are empty for a change to the roster.
	MachineID string `json:"machine_id,omitempty"`
	Kind      Kind   `json:"kind"`
	Rule      string `json:"rule,omitempty"`
	ID        string `json:"id"`
	// Time is by the server's clock.
	Time time.Time `json:"time"`
	Identity
	Agent string `json:"agent,omitempty"`
	// Outcome belongs to an ask: Approved or NotApproved.
	Outcome string `json:"outcome,omitempty"`
	// Command is masked, and absent unless the team's policy sets report_commands.
	Command string `json:"command,omitempty"`
	State   State  `json:"state,omitempty"`
	// Cause is why a state, a gap or a repair came about, or what an update or an admin changed.
	Cause   string `json:"cause,omitempty"`
	Profile string `json:"profile,omitempty"`

	// Updates is the id of an earlier event with the same time: a gap that has grown, or an ask that was approved late.
	Updates string `json:"updates,omitempty"`

	// The rest belongs to a gap.
	Fix         string   `json:"fix,omitempty"`
	Unguarded   int      `json:"unguarded,omitempty"`
	MissedStops int      `json:"missed_stops,omitempty"`
	Rules       []string `json:"rules,omitempty"`
}

// Incident is a gap or a repair as a machine's Detail has it.
func (e HistoryEvent) Incident() Incident {
	return Incident{
		ID: e.ID, Kind: IncidentKind(e.Kind), Time: e.Time, Agent: e.Agent, Profile: e.Profile, Cause: e.Cause,
		Fix: e.Fix, Unguarded: e.Unguarded, MissedStops: e.MissedStops, Rules: e.Rules,
	}
}

// Details is all that a person needs beside the time, the machine, the kind and the rule.
func (e HistoryEvent) Details() string {
	parts := []string{string(e.State), e.Agent, e.Outcome, e.Incident().Extent(), e.Cause, e.Command}
	switch {
	case e.Updates == "":
	case e.Kind == KindGap:
		parts = slices.Insert(parts, 0, "new totals")
	default:
		parts = slices.Insert(parts, 0, "late answer")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// LoggedEvent is an entry of a machine's log, as it leaves the machine.
type LoggedEvent struct {
	// ID is the same whenever the entry is sent.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Rule    string    `json:"rule,omitempty"`
	Agent   string    `json:"agent,omitempty"`
	Outcome string    `json:"outcome,omitempty"`
	Command string    `json:"command,omitempty"`
	// Updates is the id of an ask that may have been sent before it was approved.
	Updates string `json:"updates,omitempty"`
}

// Batch is a part of a machine's log, the oldest entry first.
type Batch struct {
	Identity
	// Serial is that of the machine's last report, which says on which clone the log is.
	Serial Serial `json:"serial,omitzero"`
	// Account is set when an install for all users sends the log of an account on its machine.
	Account string `json:"account,omitempty"`
	// Time is the machine's clock as it sends, against which the events' times are corrected.
	Time   time.Time     `json:"time"`
	Events []LoggedEvent `json:"events"`
}

// BatchReceipt is the answer to a batch that is safely stored.
type BatchReceipt struct {
	LastEvent string `json:"last_event"`
}

// Check refuses a batch that `guard sync` can't have written.
func (b Batch) Check() error {
	const longestID = 32
	if b.Time.IsZero() || len(b.Events) == 0 {
		return errors.New(`it has no "time" or no "events"`)
	}
	for _, event := range b.Events {
		if event.ID == "" || max(len(event.ID), len(event.Updates)) > longestID || event.Time.IsZero() {
			return fmt.Errorf(`each event needs a "time", and an "id" of 1 to %d bytes`, longestID)
		}
	}
	return nil
}

// Selection is a part of the history. A field that is left empty selects everything.
type Selection struct {
	// Since is included, and Until is not.
	Since, Until time.Time
	// Machine is an id, a host, login@host or a person.
	Machine string
	Rule    string
	Kind    Kind
}

// Query is the selection as the routes take it.
func (s Selection) Query() url.Values {
	query := url.Values{}
	for name, text := range map[string]string{"machine": s.Machine, "rule": s.Rule, "kind": string(s.Kind)} {
		if text != "" {
			query.Set(name, text)
		}
	}
	for name, moment := range map[string]time.Time{"since": s.Since, "until": s.Until} {
		if !moment.IsZero() {
			query.Set(name, moment.UTC().Format(time.RFC3339Nano))
		}
	}
	return query
}

// Check refuses a selection that would be empty by mistake, and so look like good news.
func (s Selection) Check() error {
	if s.Kind != "" && !slices.Contains(Kinds(), s.Kind) {
		return fmt.Errorf("%.40q is no kind of event; the kinds are %s", s.Kind, Kinds())
	}
	if !s.Until.IsZero() && !s.Until.After(s.Since) {
		return errors.New("until must be later than since, and is not included; for one day, give the next as until")
	}
	return nil
}

// EventPage is a part of the history, in the order in which the server stored it.
type EventPage struct {
	Events []HistoryEvent `json:"events"`
	// Cursor asks for what comes after this page, at once or at any later time.
	Cursor string `json:"cursor"`
	// More says that the next page is worth asking for at once, even if this one is empty.
	More bool `json:"more"`
}

// Pager returns the page after a cursor, which is "" at first.
type Pager func(cursor string) (EventPage, error)

// Each visits the events of every page.
func (next Pager) Each(visit func(HistoryEvent) error) (err error) {
	for page := (EventPage{More: true}); page.More; {
		page, err = next(page.Cursor)
		if err != nil {
			return err
		}
		for _, event := range page.Events {
			err = visit(event)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Audit says how each machine fared in a span of time.
type Audit struct {
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// Machines are the longest unprotected first, and include removed ones.
	Machines []AuditLine `json:"machines"`
	// NeverSeen are the names that should report and never have, as of now. They have no history.
	NeverSeen []Identity `json:"never_seen,omitempty"`
}

// AuditLine is one machine in an Audit.
type AuditLine struct {
	ID string `json:"id"`
	Identity
	// Removed says that it is no longer in the fleet.
	Removed bool `json:"removed"`
	// Seconds is how long it was in each state. Time before its first report or after its removal is in none.
	Seconds   map[State]int64 `json:"seconds"`
	Stops     int             `json:"stops"`
	Asks      int             `json:"asks"`
	Overrides int             `json:"overrides"`
	Gaps      int             `json:"gaps"`
	// Unguarded and MissedStops count the calls of those gaps.
	Unguarded   int `json:"unguarded"`
	MissedStops int `json:"missed_stops"`
	// Coverage is that of the last report, whatever the span. A removed machine has none.
	Coverage Coverage `json:"coverage,omitzero"`
}

// TimeIn is how long the machine was in a state, in the two largest units, or "-".
func (l AuditLine) TimeIn(state State) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch seconds, wasIn := l.Seconds[state]; {
	case !wasIn:
		return "-"
	case seconds >= day:
		return fmt.Sprintf("%dd %dh", seconds/day, seconds%day/hour)
	case seconds >= hour:
		return fmt.Sprintf("%dh %dm", seconds/hour, seconds%hour/minute)
	default:
		return fmt.Sprintf("%dm %ds", seconds/minute, seconds%minute)
	}
}
