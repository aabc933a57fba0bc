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
