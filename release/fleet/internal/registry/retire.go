package registry

import (
	"fmt"
	"slices"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// Revoke ends a machine's credential, also for the clones and accounts that share it, and keeps what it has reported.
func (m *Machines) Revoke(name string) error {
	return m.store.commit(func() ([]put, error) {
		machine, err := m.records.find(name, m.options.Now())
		if err != nil {
			return nil, err
		}
		at := m.conditions()
		revoked := machine.CredentialHash
		var puts []put
		for _, sharer := range m.records.byID {
			if sharer == machine || revoked != "" && sharer.CredentialHash == revoked {
				puts = append(puts, at.noteState(sharer)...)
				puts = append(puts, appended(at.now, sharer.event(api.KindAdmin, at.now, "revoked its credential")))
				sharer.CredentialHash = ""
				puts = append(puts, at.noteState(sharer)...)
				puts = append(puts, sharer.stored())
			}
		}
		return puts, nil
	})
}

// Remove forgets a retired machine, with its credential, and with the roster's entries that name it and no other.
// Any other name is only taken off the roster, so that a person's name never removes a machine. The history stays.
func (m *Machines) Remove(name string) error {
	return m.store.commit(func() ([]put, error) {
		named, owned := m.records.resolve(name)
		listed := roster.Find(m.roster.entries, name)
		if len(named) == 0 && listed >= 0 {
			return []put{m.roster.keep(slices.Delete(slices.Clone(m.roster.entries), listed, listed+1))}, nil
		}
		if len(named) == 0 && len(owned) > 0 {
			return nil, fmt.Errorf("%w: %.100q is a person, and not on the roster; to remove a machine of theirs, "+
				"give its id: %s", ErrUnknown, name, describe(owned, m.options.Now()))
		}
		machine, err := m.records.find(name, m.options.Now())
		if err != nil {
			return nil, err
		}
		puts := []put{
			{bucket: machinesBucket, key: machine.ID},
			{bucket: reportsBucket, key: machine.ID},
		}
		puts = append(puts, m.conditions().noteRemoval(machine)...)
		entries, removal := m.roster.without(machine)
		if len(removal.Dropped) > 0 {
			puts = append(puts, m.roster.keep(entries))
		}
		m.records.forget(machine)
		return puts, nil
	})
}

// PlanRemoval returns what Remove would do to the roster.
func (m *Machines) PlanRemoval(name string) (Removal, error) {
	m.store.mutex.RLock()
	defer m.store.mutex.RUnlock()
	machine, err := m.records.find(name, m.options.Now())
	if err != nil {
		return Removal{}, err
	}
	_, removal := m.roster.without(machine)
	return removal, nil
}
