package registry

import (
	"time"

	"guard/release/fleet/internal/api"
)

// Start has changes queued for the webhook from now on. The first time over a store,
// it queues one summary in place of an event for each machine that is already in trouble.
func (o *Outbox) Start(longSilence time.Duration) error {
	now := o.options.Now().UTC()
	return o.store.commit(func() ([]put, error) {
		o.longSilence = longSilence
		o.started = now
		if o.warnings != nil {
			return nil, nil
		}
		o.warnings = map[api.Document]int{}
		puts := []put{encoded(metaBucket, warningsKey, o.warnings)}
		counts := map[api.EventKind]int{}
		for _, machine := range o.records.byID {
			trouble, _ := o.troubleOf(machine, now)
			if trouble != "" {
				counts[trouble]++
				puts = append(puts, o.setAnnounced(machine.ID, trouble))
			}
		}
		if len(counts) > 0 {
			puts = append(puts, o.add(api.Event{Kind: api.EventStarted, Time: now, Counts: counts}))
		}
		return puts, nil
	})
}

// Queue queues the news that no report brings: a long silence, an expiry,
// and what changed while the webhook was off or its queue was full.
func (o *Outbox) Queue() error {
	at := o.conditions()
	return o.store.commit(func() ([]put, error) {
		var puts []put
		successors := o.records.successors()
		for _, machine := range o.records.byID {
			// A wiped machine never reports again, so the record that took its name speaks for it.
			if next := successors[machine.ID]; next != nil && next.Latest.Doctor.State == api.Protected {
				puts = append(puts, o.announce(machine, "", at.now)...)
				continue
			}
			puts = append(puts, o.announceMachine(machine, at.now)...)
		}
		for id := range o.announced {
			if o.records.byID[id] == nil {
				puts = append(puts, o.setAnnounced(id, ""))
			}
		}
		if at.manifest == nil {
			return append(puts, o.announceExpiry(api.EitherDocument, o.reportedExpiry(at), at.now)...), nil
		}
		puts = append(puts, o.announceExpiry(api.Manifest, at.manifest.Expires, at.now)...)
		return append(puts, o.announceExpiry(api.KeyList, o.options.KeyListExpiry(), at.now)...), nil
	})
}

// troubleOf returns EventUnprotected, EventSilent, or "" for a machine that is well. A last report that was
// unprotected counts however old it is. Nothing is known of a machine that was revoked or has not reported.
func (o *Outbox) troubleOf(machine *record, now time.Time) (trouble api.EventKind, isKnown bool) {
	switch {
	case machine.Latest.Doctor.State == api.Unprotected:
		return api.EventUnprotected, true
	case machine.CredentialHash == "", machine.Received.IsZero():
		return "", false
	case now.Sub(machine.Received) > o.longSilence:
		return api.EventSilent, true
	}
	return "", true
}

// announceMachine queues an event if a machine's trouble differs from what was last announced.
// The writes go into the report's own transaction, so a report is never stored without its event.
func (o *Outbox) announceMachine(machine *record, now time.Time) []put {
	if o.started.IsZero() {
		return nil
	}
	trouble, isKnown := o.troubleOf(machine, now)
	if !isKnown {
		return nil
	}
	return o.announce(machine, trouble, now)
}

func (o *Outbox) announce(machine *record, trouble api.EventKind, now time.Time) []put {
	if o.waiting >= maxWaiting || trouble == o.announced[machine.ID] {
		return nil
	}
	// The silence may be the server's own, so after a start machines get time to report.
	grace := min(o.options.SilentAfter, o.longSilence)
	if trouble == api.EventSilent && now.Sub(o.started) < grace {
		return nil
	}
	event := api.Event{
		Kind: trouble, Time: now,
		MachineID: machine.ID, Machine: machine.Machine, User: machine.User, LastReport: machine.Received,
	}
	switch trouble {
	case "":
		event.Kind = api.EventRecovered
	case api.EventUnprotected:
		event.Cause = machine.Latest.Doctor.Cause
		event.Fix = machine.Latest.Doctor.Fix
	}
	return []put{o.setAnnounced(machine.ID, trouble), o.add(event)}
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
