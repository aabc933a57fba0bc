package registry

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"guard/internal/clock"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// auditLines are by the machine's id.
type auditLines map[string]*api.AuditLine

// Audit sums up the history for each machine. The span is the last CountedDays days, unless the selection has one.
// With a rule, it lists only the machines on which that rule has events. The selection's kind plays no part.
func (h *History) Audit(selection api.Selection) (api.Audit, error) {
	// Silence that has begun since the last tending counts too.
	err := h.noteStates()
	if err != nil {
		return api.Audit{}, err
	}
	now := h.options.Now().UTC()
	selection.Kind = ""
	selection.Until = clock.Earlier(cmp.Or(selection.Until, now), now)
	selection.Since = cmp.Or(selection.Since, selection.Until.AddDate(0, 0, -api.CountedDays))
	f := h.newFilter(selection)
	lines := auditLines{}
	err = h.store.readHistory(func(tx historyTx) error {
		lines.count(tx, f)
		for _, id := range tx.machineIDs() {
			if f.Rule == "" || lines[id] != nil {
				lines.addStates(tx, f, id)
			}
		}
		return nil
	})
	audit := api.Audit{Since: selection.Since, Until: selection.Until, Machines: []api.AuditLine{}}
	h.store.mutex.RLock()
	for id, line := range lines {
		machine := h.records.byID[id]
		line.Removed = machine == nil
		if machine != nil {
			line.Coverage = machine.Latest.Coverage
		}
		audit.Machines = append(audit.Machines, *line)
	}
	audit.NeverSeen = h.neverSeen(f)
	h.store.mutex.RUnlock()
	slices.SortFunc(audit.Machines, func(a, b api.AuditLine) int {
		return cmp.Or(
			cmp.Compare(b.Seconds[api.Unprotected], a.Seconds[api.Unprotected]),
			b.Unguarded-a.Unguarded,
			b.Overrides-a.Overrides,
			cmp.Compare(a.Machine, b.Machine),
			cmp.Compare(a.ID, b.ID),
		)
	})
	return audit, err
}

// neverSeen keeps "was everyone protected?" from a yes that only leaves out those who have no guard.
func (h *History) neverSeen(f filter) (names []api.Identity) {
	if f.Rule != "" {
		return nil
	}
	isReported := func(line api.Machine) bool { return line.State != api.NeverSeen }
	lines := slices.DeleteFunc(h.machines.lines(h.conditions()), isReported)
	slices.SortFunc(lines, compareNames)
	isNamed := func(name api.Identity) bool {
		return f.query.Matches(name) || roster.Find([]roster.Entry{{Identity: name}}, f.Machine) >= 0
	}
	for _, line := range lines {
		if f.Machine == "" || isNamed(line.Identity) {
			names = append(names, line.Identity)
		}
	}
	return names
}

// of returns the line of an event's machine, and adds it if need be.
func (l auditLines) of(event []byte) *api.AuditLine {
	id := field(event, "machine_id")
	if l[id] == nil {
		l[id] = &api.AuditLine{ID: id, Identity: identityOf(event), Seconds: map[api.State]int64{}}
	}
	return l[id]
}

func (l auditLines) count(h historyTx, f filter) {
	cursor := h.events.Cursor()
	for place, event := cursor.Seek(f.start); place != nil && f.spans(place); place, event = cursor.Next() {
		if !f.selects(event) {
			continue
		}
		switch api.Kind(field(event, "kind")) {
		case api.KindStop:
			l.of(event).Stops++
		case api.KindAsk:
			if field(event, "updates") == "" {
				l.of(event).Asks++
			}
		case api.KindOverride:
			l.of(event).Overrides++
		case api.KindGap:
			if h.isUpdated(place, event) {
				continue
			}
			line := l.of(event)
			line.Gaps++
			line.Unguarded += int(gjson.GetBytes(event, "unguarded").Int())
			line.MissedStops += int(gjson.GetBytes(event, "missed_stops").Int())
		}
	}
}

// addStates adds how long a machine was in each state. A state lasts until the next one.
func (l auditLines) addStates(h historyTx, f filter, machineID string) {
	timeOf := func(place []byte) time.Time { return time.UnixMicro(int64(binary.BigEndian.Uint64(place))) }
	durations := map[api.State]time.Duration{}
	var line *api.AuditLine
	end := f.Until
	for _, place := range slices.Backward(h.places(machineID, api.KindState)) {
		if bytes.Compare(place, f.end) >= 0 {
			continue
		}
		event := h.events.Get(place)
		start := clock.Later(timeOf(place), f.Since)
		state := api.State(field(event, "state"))
		if state != api.Removed && end.After(start) && f.hasMachine(event) {
			line = l.of(event)
			durations[state] += end.Sub(start)
		}
		end = start
		if !end.After(f.Since) {
			break
		}
	}
	for state, duration := range durations {
		line.Seconds[state] = int64(duration.Round(time.Second).Seconds())
	}
}
