package roster

import (
	"slices"
	"strings"
	"unicode"

	"guard/release/fleet/internal/api"
)

// Key is the same for names that mean the same.
// A machine's domain is left out, since laptops change it with the network.
func Key(identity api.Identity) string {
	if short, _, _ := strings.Cut(identity.Machine, "."); strings.ContainsFunc(short, unicode.IsLetter) {
		identity.Machine = short
	}
	return strings.ToLower(identity.Name())
}

// Index finds a roster's entries by their full names, by their keys, and by what stands before the @ of a mail address.
type Index struct{ full, short, mailbox map[string]int }

// NewIndex leaves out a key that several entries share: one machine can't stand for both web.us and web.eu.
func NewIndex(entries []Entry) Index {
	index := Index{make(map[string]int, len(entries)), make(map[string]int, len(entries)), map[string]int{}}
	for n, entry := range entries {
		name := canonicalIdentity(entry.Identity)
		index.full[name.Name()] = n
		addUnlessShared(index.short, Key(name), n)
		if login, _, hasAt := strings.Cut(name.User, "@"); hasAt && name.Machine == "" {
			addUnlessShared(index.mailbox, login, n)
		}
	}
	return index
}

func addUnlessShared(positions map[string]int, key string, n int) {
	if _, shared := positions[key]; shared {
		n = -1
	}
	positions[key] = n
}

// SatisfiedBy returns the positions of the entries for a machine's account, for the machine, and for its user.
func (i Index) SatisfiedBy(identity api.Identity) []int {
	return append(i.forMachine(identity), i.forUser(identity)...)
}

func (i Index) forMachine(identity api.Identity) (positions []int) {
	identity = canonicalIdentity(identity)
	names := []api.Identity{identity, {Machine: identity.Machine}}
	// A directory's login, ann@example.com, is also the ann of ann@laptop.
	login := loginOf(identity.User)
	if login != identity.User {
		names = append(names, api.Identity{Machine: identity.Machine, User: login})
	}
	for _, name := range names {
		key := Key(name)
		if n, found := i.full[name.Name()]; found {
			positions = append(positions, n)
		} else if n, found := i.full[key]; found {
			positions = append(positions, n)
		} else if n, found := i.short[key]; found && n >= 0 {
			positions = append(positions, n)
		}
	}
	return positions
}

func (i Index) forUser(identity api.Identity) (positions []int) {
	// A login has no domain: "ann.lee" is not the user "ann".
	if n, found := i.full[canonical(identity.User)]; found {
		positions = append(positions, n)
	}
	if n, found := i.mailbox[canonical(identity.User)]; found && n >= 0 {
		positions = append(positions, n)
	}
	return positions
}

// Query is a name that someone gives to a command or to the search. It means what it would on the roster,
// except that a host's domain counts if it is given: web.eu must not remove web.us.
type Query struct{ index Index }

// NewQuery reads a name.
func NewQuery(name string) Query {
	index := NewIndex([]Entry{{Identity: ParseName(name)}})
	index.short = nil
	return Query{index}
}

// NamesMachine reports whether the name is that of the host, or of the account on it.
func (q Query) NamesMachine(identity api.Identity) bool { return len(q.index.forMachine(identity)) > 0 }

// Matches reports whether the name is that of the machine or of its user.
func (q Query) Matches(identity api.Identity) bool { return len(q.index.SatisfiedBy(identity)) > 0 }

// Is reports whether a name is this entry's, however it is spelt.
func (e Entry) Is(name string) bool {
	return canonicalName(e.Identity) == canonicalName(ParseName(name))
}

// Find returns the position of the entry that a name stands for, or -1. A login and its mail address are one person.
func Find(entries []Entry, name string) int {
	position := slices.IndexFunc(entries, func(entry Entry) bool { return entry.Is(name) })
	if position >= 0 {
		return position
	}
	if isAddress(name) {
		return slices.IndexFunc(entries, func(entry Entry) bool { return entry.Is(loginOf(name)) })
	}
	position, isMailbox := NewIndex(entries).mailbox[canonical(name)]
	if !isMailbox {
		return -1
	}
	return position
}

// Owner returns the entry that stands for a login's owner once their machine is gone: the entry itself
// if it names that person, or else a new one if its note does, as when the sheet had both a host and an address.
func (e Entry) Owner(login string) (owner Entry, found bool) {
	isOwner := func(name string) bool {
		return canonical(name) == canonical(login) || canonical(loginOf(name)) == canonical(login)
	}
	if (e.User == "" || e.Machine == "") && isOwner(e.Name()) {
		return e, true
	}
	cells := strings.Split(e.Note, ", ")
	for n, cell := range cells {
		name := bareName(cell)
		if isName(name) && isOwner(name) {
			note := strings.Join(slices.Delete(cells, n, n+1), ", ")
			return Entry{Identity: api.Identity{User: name}, Note: oneLine(note)}, true
		}
	}
	return Entry{}, false
}
