// Package registry keeps the fleet's machines, and works out the state of each.
//
// A small record of every machine stays in memory, so that a status reads no disk.
package registry

import (
	"cmp"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/internal/clock"
	"guard/release/fleet/internal/api"
	"guard/release/internal/channel"
)

const maxMachines = 100_000

// The refusals that are the caller's to mend.
var (
	ErrCredential = errors.New(
		"this machine's credential is unknown or was revoked; enrol again with `guard install " + api.FleetOption + "`",
	)
	ErrUnknown   = errors.New("there is no such machine")
	ErrAmbiguous = errors.New("several machines have that name")
	ErrShared    = errors.New(
		"a machine of another name reports with the same credential, as after a copied home folder; " +
			"run `guard install " + api.FleetOption + "` on the copy, with the enrolment token",
	)
	ErrName           = errors.New(`"machine" and "user" must each be 1 to 255 bytes of text, without control characters`)
	ErrTooManySharers = errors.New("one credential can have 1,000 clones or accounts; remove retired ones")
	ErrFull           = errors.New("the fleet is at its limit of 100,000 machines; remove retired ones")
)

// Options say how states are judged.
type Options struct {
	// SilentAfter is how long a report counts as fresh.
	SilentAfter time.Duration
	// KeepHistory is how long events are kept, or 0 for DefaultKeepHistory.
	KeepHistory time.Duration
	// Manifest returns that of the channel which the server serves, or nil.
	Manifest func() *channel.Manifest
	// KeyListExpiry returns when that channel's key list expires, or zero.
	KeyListExpiry func() time.Time
	Now           func() time.Time
}

func (o Options) keepHistory() time.Duration { return cmp.Or(o.KeepHistory, DefaultKeepHistory) }

// Registry is the parts that share one store. Each is safe for concurrent use.
type Registry struct {
	Store    *Store
	Intake   *Intake
	Machines *Machines
	Roster   *Roster
	History  *History
	Outbox   *Outbox
}

// common is what every part works with.
type common struct {
	options Options
	store   *Store
	records *records
}

func (c common) conditions() conditions {
	at := conditions{
		now: c.options.Now().UTC(), silentAfter: c.options.SilentAfter, manifest: c.options.Manifest(),
		holders: &c.records.holders,
	}
	if at.manifest != nil {
		at.expires = clock.Earlier(at.manifest.Expires, cmp.Or(c.options.KeyListExpiry(), at.manifest.Expires))
	}
	return at
}

// Open opens the store in file, and creates it if need be.
func Open(file string, options Options) (*Registry, error) {
	base := common{options: options, store: &Store{}, records: &records{}}
	expected := &Roster{common: base}
	outbox := &Outbox{common: base}
	refused := &strangers{lastSeen: map[string]time.Time{}}
	machines := &Machines{common: base, roster: expected, outbox: outbox, strangers: refused}
	err := base.store.open(file, func(tx *bolt.Tx) error {
		return cmp.Or(expected.load(tx), outbox.load(tx), base.records.load(tx))
	})
	if err != nil {
		return nil, err
	}
	return &Registry{
		Store:    base.store,
		Intake:   &Intake{common: base, outbox: outbox, strangers: refused},
		Machines: machines,
		Roster:   expected,
		History:  &History{common: base, machines: machines},
		Outbox:   outbox,
	}, nil
}

// Close waits for the write under way.
func (r *Registry) Close() error { return r.Store.close() }
