package registry

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/internal/clock"
	"guard/release/fleet/internal/api"
)

// DefaultKeepHistory covers a yearly audit that comes a month late.
const DefaultKeepHistory = 400 * day

// shownChanges is how many changes of state a machine's Detail has.
const shownChanges = 20

// History answers for the events of the past, and keeps them up to date.
type History struct {
	common
	machines *Machines
}

func (m *record) event(kind api.Kind, at time.Time, cause string) api.HistoryEvent {
	return api.HistoryEvent{MachineID: m.ID, Identity: m.Identity, Kind: kind, Time: at, Cause: cause}
}

// pendingChange returns the machine's present state, if that is not the last one in the history.
func (at conditions) pendingChange(machine *record) (change api.Change, isPending bool) {
	standing, since := at.standing(machine)
	if standing.State == api.Protected {
		standing.Cause = ""
	}
	last := machine.LastChange
	isSame := last.State == standing.State && (last.State != api.Unprotected || last.Cause == standing.Cause)
	change = api.Change{Time: clock.Later(since, last.Time), State: standing.State, Cause: standing.Cause}
	return change, !isSame && standing.State != api.NeverSeen
}

// noteState returns the writes that bring the history up to the machine's state. The caller stores the record.
func (at conditions) noteState(machine *record) []put {
	change, isPending := at.pendingChange(machine)
	if !isPending {
		return nil
	}
	return []put{appended(at.now, machine.enter(change))}
}

// enter notes a change of state in the record, and returns its event.
func (m *record) enter(change api.Change) api.HistoryEvent {
	m.LastChange = change
	switch {
	case change.State == api.Protected, change.State == api.Outdated:
		m.HasProtection = true
		m.LostProtection = time.Time{}
	case change.State == api.Unprotected && m.HasProtection:
		m.HasProtection = false
		m.LostProtection = change.Time
	}
	event := m.event(api.KindState, change.Time, change.Cause)
	event.State = change.State
	return event
}

// noteUpdate returns the write for a report that shows another version or policy than the one before.
func (at conditions) noteUpdate(machine *record, latest digest) []put {
	if machine.Received.IsZero() {
		return nil
	}
	cause := fmt.Sprintf("guard %s, team policy %.12s", latest.GuardVersion, cmp.Or(latest.PolicyHash, "none"))
	if latest.PolicyEmpty {
		cause += ", which is empty, so no rule of the team's is in force"
	}
	return []put{appended(at.now, machine.event(api.KindUpdate, at.now, cause))}
}

// noteRemoval returns the writes that end a machine's timeline.
func (at conditions) noteRemoval(machine *record) []put {
	puts := at.noteState(machine)
	removal := machine.enter(api.Change{Time: clock.Later(at.now, machine.LastChange.Time), State: api.Removed})
	return append(puts, appended(at.now, machine.event(api.KindAdmin, at.now, "removed the machine"), removal))
}

// redateStates returns the write that moves a machine's changes of state out of the future, where a server's clock
// that was ahead has put them. They would hide every change until then. Its own clock must agree that they are there.
func (at conditions) redateStates(machine *record, itsClock time.Time) []put {
	const slack = time.Minute
	if itsClock.IsZero() || machine.LastChange.Time.Sub(clock.Later(at.now, itsClock)) < slack {
		return nil
	}
	machine.LastChange.Time = at.now
	return []put{{run: func(tx *bolt.Tx) error { return historyIn(tx).redate(machine.ID, at.now) }}}
}

func (h historyTx) redate(machineID string, now time.Time) error {
	for _, place := range h.places(machineID, api.KindState) {
		if bytes.Compare(place, stamp(now)) < 0 {
			continue
		}
		event, err := h.at(place)
		if err == nil {
			err = h.delete(bytes.Clone(place), event)
		}
		if err != nil {
			return err
		}
		event.ID, event.Time = "", now
		err = h.append(event, now)
		if err != nil {
			return err
		}
	}
	return nil
}

// Tend stores the changes of state that no report brings, such as silence, and deletes events that are too old.
// A machine's clock has to agree on that, so that a server whose clock jumps ahead loses nothing.
func (h *History) Tend() error {
	return cmp.Or(h.noteStates(), h.store.commit(func() ([]put, error) {
		oldest := h.records.witnessed.Add(-h.options.keepHistory())
		return []put{{run: func(tx *bolt.Tx) error { return historyIn(tx).prune(oldest) }}}, nil
	}))
}

func (h *History) noteStates() error {
	at := h.conditions()
	return h.store.commit(func() (puts []put, err error) {
		for _, machine := range h.records.byID {
			change := at.noteState(machine)
			if change != nil {
				puts = append(append(puts, change...), machine.stored())
			}
		}
		return puts, nil
	})
}

// prune deletes events from before a time, except the state that each machine was in then.
func (h historyTx) prune(before time.Time) error {
	// Reports wait meanwhile, so a backlog goes in parts.
	const mostAtOnce = 10_000
	end := stamp(before)
	expired := map[string]api.HistoryEvent{}
	cursor := h.events.Cursor()
	for place, _ := cursor.First(); place != nil && len(expired) < mostAtOnce; place, _ = cursor.Next() {
		if bytes.Compare(place, end) >= 0 {
			break
		}
		event, err := h.at(place)
		if err != nil {
			return err
		}
		if !h.holdsUntil(event, end) {
			expired[string(place)] = event
		}
	}
	for place, event := range expired {
		err := h.delete([]byte(place), event)
		if err != nil {
			return err
		}
	}
	return nil
}

// holdsUntil reports whether an event is a state which no other has followed before end.
func (h historyTx) holdsUntil(event api.HistoryEvent, end []byte) bool {
	if event.Kind != api.KindState || event.State == api.Removed {
		return false
	}
	index, key := h.index(event)
	cursor := index.Cursor()
	cursor.Seek(key)
	next, place := cursor.Next()
	return !bytes.HasPrefix(next, timelinePrefix(event.MachineID, api.KindState)) || bytes.Compare(place, end) >= 0
}

// changes returns a machine's latest changes of state, the newest first.
func (at conditions) changes(h historyTx, machine *record) ([]api.Change, error) {
	changes := []api.Change{}
	pending, isPending := at.pendingChange(machine)
	if isPending {
		changes = append(changes, pending)
	}
	events, err := h.latest(machine.ID, api.KindState, shownChanges-len(changes))
	for _, event := range events {
		changes = append(changes, api.Change{Time: event.Time, State: event.State, Cause: event.Cause})
	}
	return changes, err
}
