package registry

import (
	"errors"
	"slices"
	"strings"

	"guard/release/fleet/internal/roster"
)

// Revoke ends a machine's credential, and keeps what it has reported.
func (r *Registry) Revoke(name string) error {
	return r.commit(func() ([]put, error) {
		machine, err := r.find(name)
		if err != nil {
			return nil, err
		}
		at := r.conditions()
		machine.History, machine.CredentialHash = at.history(machine), ""
		machine.History = at.history(machine)
		return []put{machine.stored()}, nil
	})
}

// Remove forgets a retired machine, with its credential, and with the roster's entries that name it and no other.
func (r *Registry) Remove(name string) error {
	return r.commit(func() ([]put, error) {
		machine, err := r.find(name)
		if errors.Is(err, ErrUnknown) &&
			r.dropFromRoster(func(entry roster.Entry) bool { return strings.EqualFold(entry.Name(), name) }) {
			return []put{encoded(metaBucket, rosterKey, r.roster)}, nil
		} else if err != nil {
			return nil, err
		}
		key := roster.Key(machine.Identity)
		delete(r.machines, machine.ID)
		r.named[key] = slices.DeleteFunc(r.named[key], func(id string) bool { return id == machine.ID })
		puts := []put{{machinesBucket, machine.ID, nil}, {reportsBucket, machine.ID, nil}}
		retired := r.entriesOfOnly(machine)
		dropped := r.dropFromRoster(func(entry roster.Entry) bool { return retired[entry] })
		if dropped {
			puts = append(puts, encoded(metaBucket, rosterKey, r.roster))
		}
		return puts, nil
	})
}
