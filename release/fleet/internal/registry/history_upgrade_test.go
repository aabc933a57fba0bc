package registry

import (
	"fmt"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/release/fleet/internal/api"
)

// releasedRecord is one as 48ab4b0 wrote it, with the newest change first.
const releasedRecord = `{
	"id": "aaaaaaaaaaaa", "machine": "old", "user": "dev", "credential_sha256": "00",
	"enrolled": "2026-01-01T00:00:00Z", "received": "2026-01-01T02:00:00Z",
	"latest": {"doctor": {"state": "unprotected", "cause": "off"}},
	"history": [
		{"time": "2026-01-01T02:00:00Z", "state": "unprotected", "cause": "off"},
		{"time": "2026-01-01T01:00:00Z", "state": "protected"}
	]
}`

// writeReleasedStore replaces the store with one that has only that release's buckets.
func (s *eventScene) writeReleasedStore() {
	s.file += ".released"
	db, err := bolt.Open(s.file, 0o600, nil)
	s.check(err)
	s.check(db.Update(func(tx *bolt.Tx) error {
		for _, name := range []string{"meta", "machines", "reports", "events", "announced"} {
			_, err := tx.CreateBucket([]byte(name))
			s.check(err)
		}
		s.check(tx.Bucket([]byte("meta")).Put([]byte("version"), []byte("1")))
		return tx.Bucket([]byte("machines")).Put([]byte("aaaaaaaaaaaa"), []byte(releasedRecord))
	}))
	s.check(db.Close())
}

func TestAReleasedStoresChangesBecomeItsFirstEventsOnce(t *testing.T) {
	s := newEventScene(t)
	s.now = time.Date(2026, 1, 1, 3, 0, 0, 0, time.UTC)
	s.writeReleasedStore()
	for range 2 {
		s.reopen()
		audit, err := s.registry.History.Audit(api.Selection{})
		s.check(err)
		seconds := audit.Machines[0].Seconds
		if seconds[api.Protected] != 3600 || seconds[api.Unprotected] != 3600 {
			t.Errorf("the audit has %v", seconds)
		}
		page, err := s.registry.History.EventsAfter(0, api.Selection{}, 10)
		s.check(err)
		var got []string
		for _, event := range page.Events {
			got = append(got, fmt.Sprint(event.Time.Hour(), " ", event.Name(), " ", event.Details()))
		}
		if !slices.Equal(got, []string{"1 dev@old protected", "2 dev@old unprotected: off"}) {
			t.Errorf("the events are %q", got)
		}
		// A rollout compares its groups by this.
		if lost := s.registry.Machines.records.byID["aaaaaaaaaaaa"].LostProtection; lost.Hour() != 2 {
			t.Errorf("it lost its protection at %v", lost)
		}
	}
}
