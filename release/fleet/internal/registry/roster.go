package registry

import (
	"errors"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"guard/internal/textfmt"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// ErrRosterChanged refuses an edit of a roster that is no longer the one in force.
var ErrRosterChanged = errors.New("the roster has changed since this page was opened")

// Roster is the list of who should be there. The store's lock guards it.
type Roster struct {
	common
	entries []roster.Entry
	index   roster.Index
}

func (r *Roster) load(tx *bolt.Tx) error {
	var entries []roster.Entry
	err := decode(tx, metaBucket, rosterKey, &entries)
	r.hold(entries)
	return err
}

func (r *Roster) hold(entries []roster.Entry) {
	r.entries = entries
	r.index = roster.NewIndex(entries)
}

// Entries returns a copy of the list.
func (r *Roster) Entries() []roster.Entry {
	r.store.mutex.RLock()
	defer r.store.mutex.RUnlock()
	return append([]roster.Entry{}, r.entries...)
}

// Set replaces the list, and returns the one before.
// If a roster.Revision is given, it replaces only that one.
func (r *Roster) Set(entries []roster.Entry, revision string) (before []roster.Entry, err error) {
	err = r.store.commit(func() ([]put, error) {
		before = slices.Clone(r.entries)
		// A form that is sent twice finds its own change, and overwrites nobody's.
		if revision != "" && revision != roster.Revision(before) && !slices.Equal(entries, before) {
			return nil, ErrRosterChanged
		}
		return []put{r.keep(slices.Clone(entries))}, nil
	})
	return before, err
}

func (r *Roster) keep(entries []roster.Entry) put {
	cause := "saved the roster with " + textfmt.Count(len(entries), "name") +
		namesOnlyIn(entries, r.entries, "; added ") + namesOnlyIn(r.entries, entries, "; dropped ")
	r.hold(entries)
	now := r.options.Now()
	return together(
		encoded(metaBucket, rosterKey, entries),
		appended(now, api.HistoryEvent{Kind: api.KindAdmin, Time: now, Cause: cause}),
	)
}

// namesOnlyIn lists a few of the names that others lack, after a label. It is "" if there is none.
func namesOnlyIn(entries, others []roster.Entry, label string) string {
	const longest = 300
	isKnown := map[string]bool{}
	for _, other := range others {
		isKnown[other.Name()] = true
	}
	var names []string
	for _, entry := range entries {
		if !isKnown[entry.Name()] {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return ""
	}
	return label + clip(strings.Join(names, ", "), longest)
}

// noteOn returns the note of the first entry that a machine satisfies and that has one.
func (r *Roster) noteOn(machine *record) string {
	for _, n := range r.index.SatisfiedBy(machine.Identity) {
		if r.entries[n].Note != "" {
			return r.entries[n].Note
		}
	}
	return ""
}

// Removal is what removing a machine does to the roster.
type Removal struct {
	// Dropped are the names that leave it.
	Dropped []string
	// Awaited are the people who stay on it, and have no other machine.
	Awaited []string
}

// without drops the entries that only this machine satisfies. A person's entry outlasts their machine.
func (r *Roster) without(gone *record) (entries []roster.Entry, removal Removal) {
	isOnlyFor := map[int]bool{}
	for _, n := range r.index.SatisfiedBy(gone.Identity) {
		isOnlyFor[n] = true
	}
	hasAnother := false
	for _, machine := range r.records.byID {
		if machine == gone {
			continue
		}
		hasAnother = hasAnother || strings.EqualFold(machine.User, gone.User)
		for _, n := range r.index.SatisfiedBy(machine.Identity) {
			delete(isOnlyFor, n)
		}
	}
	for n, entry := range r.entries {
		if !isOnlyFor[n] {
			entries = append(entries, entry)
			continue
		}
		owner, hasOwner := entry.Owner(gone.User)
		if owner != entry {
			removal.Dropped = append(removal.Dropped, entry.Name())
			// The owner may have a row of their own already.
			hasOwner = hasOwner && !lists(r.entries, owner.Name()) && !lists(entries, owner.Name())
		}
		if hasOwner {
			entries = append(entries, owner)
		}
		if hasOwner && !hasAnother {
			removal.Awaited = append(removal.Awaited, owner.Name())
		}
	}
	return entries, removal
}

func lists(entries []roster.Entry, name string) bool {
	return slices.ContainsFunc(entries, func(entry roster.Entry) bool { return entry.Is(name) })
}
