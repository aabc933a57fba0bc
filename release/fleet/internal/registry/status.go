package registry

import (
	"cmp"
	"slices"

	bolt "go.etcd.io/bbolt"

	"guard/guard"
	"guard/release/fleet/internal/api"
)

const statusVersion = 1

// Machines shows the fleet to its administrators, and lets them retire a machine.
type Machines struct {
	common
	roster    *Roster
	outbox    *Outbox
	strangers *strangers
}

// Status returns every machine's state, with the totals.
func (m *Machines) Status() api.Status {
	at := m.conditions()
	status := api.Status{Version: statusVersion, Time: at.now, Totals: map[api.State]int{}}
	if at.manifest != nil {
		status.Channel = &api.Channel{
			Version: at.manifest.Current.Version,
			Rollout: at.manifest.Rollout,
			Expires: at.expires,
		}
		if document := at.firstToExpire(); warningsDue(document, at.expires.Sub(at.now)) > 0 {
			status.Channel.Renewal = renewalOf(document)
		}
	}
	status.Refused = m.strangers.count(at.now)
	m.store.mutex.RLock()
	status.Machines = m.lines(at)
	m.addFigures(&status, at)
	status.Webhook = m.outbox.status()
	m.store.mutex.RUnlock()
	states := api.States()
	slices.SortFunc(status.Machines, func(a, b api.Machine) int {
		if a.State != b.State {
			return slices.Index(states, a.State) - slices.Index(states, b.State)
		}
		return compareNames(a, b)
	})
	for _, state := range states {
		status.Totals[state] = 0
	}
	for _, machine := range status.Machines {
		status.Totals[machine.State]++
	}
	status.Protected = len(status.Machines) > 0 && status.Totals[api.Protected] == len(status.Machines)
	return status
}

func (at conditions) line(machine *record) api.Machine {
	standing, _ := at.standing(machine)
	line := api.Machine{
		ID:           machine.ID,
		Identity:     machine.Identity,
		Standing:     standing,
		LastReport:   machine.Received,
		GuardVersion: machine.Latest.GuardVersion,
		CloneOf:      machine.CloneOf,
		Host:         machine.Host,
		Lifts:        ownLifts(machine),
	}
	if machine.Latest.Update != nil && at.isActive(machine) {
		line.RolloutCode = machine.Latest.Update.RolloutCode
	}
	return line
}

// lines has the enrolled machines, and the roster's entries that none of them satisfies.
func (m *Machines) lines(at conditions) []api.Machine {
	seen := make([]bool, len(m.roster.entries))
	lines := make([]api.Machine, 0, len(m.records.byID))
	successors := m.records.successors()
	for _, machine := range m.records.byID {
		line := at.line(machine)
		if successors[machine.ID] != nil {
			adviseRemoval(&line)
		}
		for _, n := range m.roster.index.SatisfiedBy(machine.Identity) {
			seen[n], line.Note = true, cmp.Or(line.Note, m.roster.entries[n].Note)
		}
		lines = append(lines, line)
	}
	for n, entry := range m.roster.entries {
		if !seen[n] {
			lines = append(lines, api.Machine{Identity: entry.Identity, Note: entry.Note, Standing: api.Standing{
				State: api.NeverSeen, Cause: "it is on the roster, and matches no enrolled machine", Fix: installThere,
			}})
		}
	}
	return lines
}

// Detail returns one machine with its history and its latest report.
func (m *Machines) Detail(name string) (detail api.Detail, err error) {
	at := m.conditions()
	m.store.mutex.RLock()
	defer m.store.mutex.RUnlock()
	machine, err := m.records.find(name, at.now)
	if err != nil {
		return detail, err
	}
	detail = api.Detail{
		Machine:  at.line(machine),
		Enrolled: machine.Enrolled,
		Coverage: machine.Latest.Coverage,
	}
	detail.Revoked = machine.CredentialHash == ""
	detail.Note = m.roster.noteOn(machine)
	if m.records.successors()[machine.ID] != nil {
		adviseRemoval(&detail.Machine)
	}
	err = m.store.read(func(tx *bolt.Tx) error {
		err := decode(tx, reportsBucket, machine.ID, &detail.Report)
		if err != nil {
			return err
		}
		detail.History, err = at.changes(historyIn(tx), machine)
		if err != nil {
			return err
		}
		detail.Incidents, err = historyIn(tx).incidents(machine.ID, detail.Report)
		return err
	})
	if detail.Report != nil {
		detail.Report.Rules = guard.SumCounts(detail.Report.Rules)
	}
	return detail, err
}
