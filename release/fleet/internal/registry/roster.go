package registry

import (
	"slices"
	"strings"

	"guard/release/fleet/internal/roster"
)

func (r *Registry) dropFromRoster(unwanted func(roster.Entry) bool) bool {
	before := len(r.roster)
	r.roster = slices.DeleteFunc(r.roster, unwanted)
	return len(r.roster) < before
}

// entriesOfOnly returns the entries for a machine that no enrolled one satisfies.
// A person's entry outlasts their machine.
func (r *Registry) entriesOfOnly(gone *record) map[roster.Entry]bool {
	index, entries := roster.NewIndex(r.roster), map[roster.Entry]bool{}
	for _, n := range index.SatisfiedBy(gone.Identity) {
		entries[r.roster[n]] = !strings.EqualFold(r.roster[n].Name(), gone.User)
	}
	for _, machine := range r.machines {
		for _, n := range index.SatisfiedBy(machine.Identity) {
			delete(entries, r.roster[n])
		}
	}
	return entries
}

// SetRoster replaces the list of who should be there.
func (r *Registry) SetRoster(entries []roster.Entry) error {
	return r.commit(func() ([]put, error) {
		r.roster = slices.Clone(entries)
		return []put{encoded(metaBucket, rosterKey, entries)}, nil
	})
}

// Roster returns the list of who should be there.
func (r *Registry) Roster() []roster.Entry {
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	return append([]roster.Entry{}, r.roster...)
}
