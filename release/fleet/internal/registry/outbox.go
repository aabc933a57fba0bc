package registry

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"

	"guard/release/fleet/internal/api"
)

// The webhook's data lies apart from the machines' records, because
// an older guard drops a record's unknown fields, and leaves unknown buckets alone.
const (
	eventsBucket    = "events"
	announcedBucket = "announced"
	warningsKey     = "expiry_warnings"
)

// maxWaiting bounds the queue behind a dead webhook. A machine that changes while it is full is announced later.
const maxWaiting = 100_000

// Outbox is the queue of events for the webhook, with what has been announced. The store's lock guards it.
type Outbox struct {
	common
	// started is zero on a server without a webhook.
	started time.Time
	// longSilence is how long a machine may go without a report before that is an event.
	longSilence time.Duration

	// announced holds the trouble that was last queued for each machine, by id. One that is well has no entry.
	announced map[string]api.EventKind
	// warnings counts those given of each document's expiry. It is nil if the store has never had a webhook.
	warnings map[api.Document]int
	// The waiting events are stored under consecutive numbers, from first.
	first, waiting int

	failure      string
	failingSince time.Time
}

// eventKey is padded, so that keys sort as their numbers do.
func eventKey(number int) string { return fmt.Sprintf("%016d", number) }

func (o *Outbox) load(tx *bolt.Tx) error {
	o.announced = map[string]api.EventKind{}
	err := tx.Bucket([]byte(announcedBucket)).ForEach(func(id, trouble []byte) error {
		o.announced[string(id)] = api.EventKind(trouble)
		return nil
	})
	if err != nil {
		return err
	}
	o.warnings = nil
	stored := get(tx, metaBucket, warningsKey)
	if stored != nil {
		err = json.Unmarshal(stored, &o.warnings)
		if err != nil {
			return err
		}
	}
	events := tx.Bucket([]byte(eventsBucket))
	o.waiting = events.Stats().KeyN
	if o.waiting > 0 {
		firstKey, _ := events.Cursor().First()
		o.first, err = strconv.Atoi(string(firstKey))
	}
	return err
}

func (o *Outbox) add(event api.Event) put {
	event.ID = rand.Text()
	key := eventKey(o.first + o.waiting)
	o.waiting++
	return encoded(eventsBucket, key, event)
}

func (o *Outbox) setAnnounced(id string, trouble api.EventKind) put {
	if trouble == "" {
		delete(o.announced, id)
		return put{bucket: announcedBucket, key: id}
	}
	o.announced[id] = trouble
	return put{bucket: announcedBucket, key: id, value: []byte(trouble)}
}

func (o *Outbox) status() *api.Webhook {
	if o.started.IsZero() {
		return nil
	}
	return &api.Webhook{Waiting: o.waiting, Error: o.failure, FailingSince: o.failingSince}
}

// Events returns the oldest waiting events, up to limit.
func (o *Outbox) Events(limit int) ([]api.Event, error) {
	var events []api.Event
	err := o.store.read(func(tx *bolt.Tx) error {
		cursor := tx.Bucket([]byte(eventsBucket)).Cursor()
		for key, stored := cursor.First(); key != nil && len(events) < limit; key, stored = cursor.Next() {
			var event api.Event
			err := json.Unmarshal(stored, &event)
			if err != nil {
				return err
			}
			events = append(events, event)
		}
		return nil
	})
	return events, err
}

// Delivered takes the oldest count events off the queue.
func (o *Outbox) Delivered(count int) error {
	return o.store.commit(func() ([]put, error) {
		puts := make([]put, count)
		for n := range puts {
			puts[n] = put{bucket: eventsBucket, key: eventKey(o.first + n)}
		}
		o.first += count
		o.waiting -= count
		return puts, nil
	})
}

// SetFailure records, for the status, why the last attempt failed, or "" if it worked.
// It reports whether that differs from the attempt before.
func (o *Outbox) SetFailure(failure string) (changed bool) {
	o.store.mutex.Lock()
	defer o.store.mutex.Unlock()
	switch {
	case failure == o.failure:
		return false
	case failure == "":
		o.failingSince = time.Time{}
	case o.failure == "":
		o.failingSince = o.options.Now().UTC()
	}
	o.failure = failure
	return true
}
