package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"guard/guard"
	"guard/guard/authoring"
	"guard/installer"
	"guard/release/fleet/internal/api"
)

// answerTime is how long a question is held back, so that its event has the person's answer.
const answerTime = 10 * time.Minute

// commandsAreReported is what doctor tells the person. The team knows, so it is left out of the report.
const commandsAreReported = "the team's policy sends the fleet each command that guard stops or that is overridden, " +
	"masked as in `guard log`"

func (m Machine) reportsCommands() bool {
	return authoring.Describe(m.Scope.Workstation.PolicySources(), "").ReportCommands
}

func isCommandsNotice(finding installer.Finding) bool { return finding.Cause == commandsAreReported }

// wholeLog returns the whole log as it may leave the machine.
func (m Machine) wholeLog() []api.LoggedEvent {
	// The report says that the log can't be read, by leaving out the daily counts.
	entries, _ := m.Scope.Workstation.Log(time.Time{})
	return loggedEvents(entries, m.reportsCommands(), time.Now())
}

// sendEvents sends a whole log from after the last event that the server has, or all of it.
// The machine keeps no note of its own, so a kill loses nothing, and a restored server gets again what it lost.
func sendEvents(ctx context.Context, server endpoint, log api.Batch, lastEvent string) error {
	log.Events = eventsAfter(lastEvent, log.Events)
	err := postInParts(ctx, server, log)
	if err != nil {
		return fmt.Errorf("the report was stored, but not all of the log's events; the next sync sends them: %w", err)
	}
	return nil
}

// eventsAfter returns all events if none has that id. The server skips those that it has.
func eventsAfter(id string, events []api.LoggedEvent) []api.LoggedEvent {
	position := slices.IndexFunc(events, func(event api.LoggedEvent) bool { return event.ID == id })
	return events[position+1:]
}

// loggedEvents copies what may leave the machine.
func loggedEvents(entries []guard.LogEntry, withCommands bool, now time.Time) (events []api.LoggedEvent) {
	repeats := map[string]int{}
	var late lateApprovals
	for _, entry := range entries {
		events = append(events, late.takeBefore(entry.Time)...)
		event := api.LoggedEvent{Time: entry.Time, Kind: api.Kind(entry.Kind), Rule: entry.Rule, Agent: entry.Agent}
		switch {
		case !event.Kind.IsLogged() || event.Time.IsZero():
			continue
		case event.Kind == api.KindAsk:
			event.Outcome = api.Approved
		case event.Kind == api.KindStop && entry.Tier == "ask":
			if now.Sub(entry.Time).Abs() < answerTime {
				return events
			}
			event.Kind = api.KindAsk
			event.Outcome = api.NotApproved
		}
		// One call can break a rule twice in a millisecond. The kind is left out, since a late approval changes it.
		key := fmt.Sprintln(event.Time.UnixNano(), event.Rule, event.Agent)
		repeats[key]++
		event.ID = api.Hash(fmt.Sprint(key, repeats[key]))[:16]
		event.Rule = event.Rule[:min(len(event.Rule), longestID)]
		// The key has to be set now, and when the command ran: the whole log may be sent again at any time.
		if withCommands && entry.ReportCommand {
			event.Command = entry.Command
		}
		events = append(events, event)
		if entry.Approved.Sub(entry.Time) >= answerTime {
			event.ID, event.Updates = event.ID+"-late", event.ID
			late = append(late, lateApproval{event, entry.Approved})
		}
	}
	return append(events, late.takeBefore(now)...)
}

// lateApproval repeats a question that may have been sent as not approved. It takes its turn among the log's
// events by when it was given, since a sync sends only what follows the server's last event.
type lateApproval struct {
	event api.LoggedEvent
	given time.Time
}

type lateApprovals []lateApproval

func (l *lateApprovals) takeBefore(moment time.Time) (due []api.LoggedEvent) {
	slices.SortStableFunc(*l, func(a, b lateApproval) int { return a.given.Compare(b.given) })
	for len(*l) > 0 && (*l)[0].given.Before(moment) {
		due = append(due, (*l)[0].event)
		*l = (*l)[1:]
	}
	return due
}

// postInParts halves the parts for as long as the server, or a proxy before it, finds them too large.
func postInParts(ctx context.Context, server endpoint, batch api.Batch) error {
	unsent := batch.Events
	size := api.MaxBatchEvents
	for len(unsent) > 0 {
		size = min(size, len(unsent))
		batch.Events = unsent[:size]
		err := postBatch(ctx, server, batch)
		switch {
		case hasStatus(err, http.StatusRequestEntityTooLarge) && size > 1:
			size /= 2
		case err != nil:
			return err
		default:
			unsent = unsent[size:]
		}
	}
	return nil
}

func postBatch(ctx context.Context, server endpoint, batch api.Batch) error {
	batch.Time = time.Now().UTC()
	body, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	var receipt api.BatchReceipt
	err = server.call(ctx, http.MethodPost, api.BatchPath, body, &receipt)
	if err == nil && receipt.LastEvent == "" {
		return server.notAFleet("gave no receipt")
	}
	return err
}
