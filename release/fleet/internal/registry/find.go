package registry

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/internal/textfmt"
	"guard/release/fleet/internal/roster"
)

// resolve returns the machines that an id, a host or login@host names, and those of the person with that name.
func (r *records) resolve(name string) (named, owned []*record) {
	if machine := r.byID[name]; machine != nil {
		return []*record{machine}, nil
	}
	query := roster.NewQuery(name)
	for _, machine := range r.byID {
		if query.NamesMachine(machine.Identity) {
			named = append(named, machine)
		} else if query.Matches(machine.Identity) {
			owned = append(owned, machine)
		}
	}
	return named, owned
}

// Has reports whether a name is that of an enrolled machine, as opposed to a person's or nobody's.
func (m *Machines) Has(name string) bool {
	m.store.mutex.RLock()
	defer m.store.mutex.RUnlock()
	named, _ := m.records.resolve(name)
	return len(named) > 0
}

// find returns the one machine that a name stands for. A host comes before a login of the same name.
func (r *records) find(name string, now time.Time) (*record, error) {
	found, owned := r.resolve(name)
	if len(found) == 0 {
		found = owned
	}
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("%w: %.100q is not enrolled; `guard fleet status` lists the names, "+
			"and `guard fleet report` also those of removed machines", ErrUnknown, name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%w; give one of their ids: %s", ErrAmbiguous, describe(found, now))
}

// describe lists machines for someone who has to pick one.
func describe(machines []*record, now time.Time) string {
	const mostListed = 10
	var lines []string
	for _, machine := range machines {
		lastReport := textfmt.Ago(machine.Received, now)
		lines = append(lines, fmt.Sprintf("%s (%s, last report %s)", machine.ID, machine.Name(), lastReport))
	}
	slices.Sort(lines)
	return strings.Join(lines[:min(len(lines), mostListed)], ", ")
}
