package registry

import (
	"cmp"
	"time"

	"guard/internal/clock"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// news is a report as the registry keeps it. It is made before the lock is taken.
type news struct {
	latest    digest
	incidents []api.Incident
	sent      []byte
	// clock is the machine's own, a second witness of the time.
	clock time.Time
}

func newsOf(report api.Report, sent []byte, received time.Time) news {
	made := news{latest: digestOf(report, received), incidents: incidentsOf(report, received), sent: sent}
	made.clock = report.Time
	made.latest.Gap = leadingGap(made.incidents)
	return made
}

// Receive stores a report, given also as the JSON that was sent. A machine's last report ends its credential.
// It returns the id of the last event that came from the machine's log.
func (i *Intake) Receive(credential string, report api.Report, sent []byte) (lastEvent string, err error) {
	at := i.conditions()
	news := newsOf(report, sent, at.now)
	err = i.store.commit(func() (puts []put, err error) {
		bearers := i.records.bearers(credential)
		if len(bearers) == 0 {
			return nil, ErrCredential
		}
		machine := at.sender(bearers, report)
		if machine == nil {
			machine, puts, err = i.records.addClone(credential, report.Identity, at)
		}
		if err != nil {
			return nil, err
		}
		if roster.Key(report.Identity) != roster.Key(machine.Identity) {
			news.latest.Alias = clip(report.Name(), 100)
		}
		if at.coversUp(news.latest, machine) {
			return nil, ErrShared
		}
		machine.Serial = report.Serial
		lastEvent = machine.LastEvent
		puts = append(puts, i.take(machine, news, at)...)
		if report.Uninstalled {
			for _, id := range i.records.accounts[machine.ID] {
				puts = append(puts, i.take(i.records.byID[id], news, at)...)
			}
		}
		return puts, nil
	})
	return lastEvent, err
}

// coversUp is true of good news under another name than the bad news had, which may come from a copy.
// A renamed machine is heard once the old name has gone quiet.
func (at conditions) coversUp(latest digest, machine *record) bool {
	recovers := latest.Doctor.State == api.Protected && machine.Latest.Doctor.State == api.Unprotected
	return recovers && latest.Alias != machine.Latest.Alias && at.isFresh(machine)
}

// take makes a report the machine's latest, and returns the writes.
func (i *Intake) take(machine *record, news news, at conditions) []put {
	latest := news.latest
	i.records.witnessed = clock.Later(i.records.witnessed, clock.Earlier(news.clock, at.now))
	puts := append(at.redateStates(machine, news.clock), at.noteState(machine)...)
	if latest.GuardVersion != machine.Latest.GuardVersion || latest.PolicyHash != machine.Latest.PolicyHash {
		machine.Updated = at.now
		puts = append(puts, at.noteUpdate(machine, latest)...)
	}
	machine.Latest, machine.Received = latest, at.now
	i.records.holders.note(machine)
	if latest.Uninstalled {
		machine.CredentialHash = ""
	}
	puts = append(puts, at.noteState(machine)...)
	puts = append(puts, machine.stored(), put{bucket: reportsBucket, key: machine.ID, value: news.sent})
	if len(news.incidents) > 0 {
		puts = append(puts, appended(at.now, machine.incidentEvents(news.incidents)...))
	}
	return append(puts, i.outbox.announceMachine(machine, at.now)...)
}

// ReceiveBatch stores those events of a machine's log that the history does not have yet.
func (i *Intake) ReceiveBatch(credential string, batch api.Batch) error {
	at := i.conditions()
	return i.store.commit(func() ([]put, error) {
		bearers := i.records.bearers(credential)
		if len(bearers) == 0 {
			return nil, ErrCredential
		}
		machine := at.sender(bearers, api.Report{Identity: batch.Identity, Serial: batch.Serial})
		if machine == nil {
			return nil, ErrShared
		}
		if batch.Account != "" {
			machine = i.records.findAccount(machine, batch.Account)
			// An account that has enrolled on its own sends its log itself.
			if machine == nil || at.reportsItself(i.records.namesakes(machine.Identity)) {
				return nil, nil
			}
		}
		var events []api.HistoryEvent
		for _, logged := range batch.Events {
			// Only an event's age counts, since the machine's clock may be wrong.
			age := max(0, batch.Time.Sub(logged.Time))
			if age > i.options.keepHistory() {
				// Or the clock has jumped ahead since the entry was logged.
				age = max(0, at.now.Sub(logged.Time))
			}
			// A kind that a later release adds is skipped, so that it holds up no other event.
			if !logged.Kind.IsLogged() || age > i.options.keepHistory() {
				continue
			}
			event := machine.event(logged.Kind, at.now.Add(-age), "")
			event.ID = machine.eventID(cmp.Or(logged.Updates, logged.ID))
			event.Rule = clip(logged.Rule, longestRule)
			event.Agent = clip(logged.Agent, 64)
			event.Outcome = clip(logged.Outcome, 32)
			event.Command = clip(logged.Command, 700)
			events = append(events, event)
		}
		machine.LastEvent = batch.Events[len(batch.Events)-1].ID
		return []put{machine.stored(), appended(at.now, events...)}, nil
	})
}
