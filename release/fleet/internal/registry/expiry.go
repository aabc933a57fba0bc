package registry

import (
	"time"

	"guard/release/fleet/internal/api"
)

// firstToExpire returns the document with which the served channel expires.
func (at conditions) firstToExpire() api.Document {
	if at.manifest != nil && at.expires.Before(at.manifest.Expires) {
		return api.KeyList
	}
	return api.Manifest
}

func renewalOf(document api.Document) string {
	if document == api.KeyList {
		return "renew its key list with `guard release rotate`"
	}
	return "renew it with `guard release publish`"
}

// reportedExpiry is the latest that an active machine has seen, since the others may have missed a renewal.
// Sleeping machines count too: at night, the only one awake may be one whose updates fail.
// While all of them sleep it is zero, because none could tell of a renewal.
func (o *Outbox) reportedExpiry(at conditions) time.Time {
	var latest time.Time
	isAnyAwake := false
	for _, machine := range o.records.byID {
		update := machine.Latest.Update
		if update == nil || !at.isActive(machine) {
			continue
		}
		isAnyAwake = isAnyAwake || at.isFresh(machine)
		if update.Expires.After(latest) {
			latest = update.Expires
		}
	}
	if !isAnyAwake {
		return time.Time{}
	}
	return latest
}

// warningsDue counts the warnings that a document has earned with this much time left.
func warningsDue(document api.Document, left time.Duration) int {
	notices := []time.Duration{14 * day, 3 * day, 0}
	if document == api.KeyList {
		// Renewing it takes the root key, which is kept offline.
		notices = append(notices, 30*day)
	}
	due := 0
	for _, notice := range notices {
		if left <= notice {
			due++
		}
	}
	return due
}

// announceExpiry queues one event when further warnings have come due. A renewal lowers the count without a word.
func (o *Outbox) announceExpiry(document api.Document, expires, now time.Time) []put {
	due := warningsDue(document, expires.Sub(now))
	given := o.warnings[document]
	if expires.IsZero() || due == given {
		return nil
	}
	o.warnings[document] = due
	puts := []put{encoded(metaBucket, warningsKey, o.warnings)}
	if due < given {
		return puts
	}
	event := api.Event{Kind: api.EventExpiring, Time: now, Document: document, Expires: expires}
	if !expires.After(now) {
		event.Kind = api.EventExpired
	}
	return append(puts, o.add(event))
}
