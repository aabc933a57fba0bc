package registry

import (
	"crypto/rand"
	"crypto/subtle"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
)

// Intake takes what machines send: enrolments, reports and the events of their logs.
type Intake struct {
	common
	outbox    *Outbox
	strangers *strangers
}

// Enroll gives a machine a credential of its own. It takes over a record of the same name only if that one's
// credential is gone, is the caller's or is its host's: otherwise the enrolment token could hide another's state.
func (i *Intake) Enroll(enrolment api.Enrolment) (enrolled api.Enrolled, err error) {
	mayTakeOver := func(machine *record) bool {
		succession := api.Succession(machine.CredentialHash)
		isCallers := subtle.ConstantTimeCompare([]byte(succession), []byte(enrolment.Replaces)) == 1
		return machine.CredentialHash == "" || isCallers || machine.Host != ""
	}
	err = i.store.commit(func() ([]put, error) {
		machine := &record{ID: newID(), Identity: enrolment.Identity}
		namesakes := i.records.namesakes(enrolment.Identity)
		if n := slices.IndexFunc(namesakes, mayTakeOver); n >= 0 {
			// What was reported before says nothing about the machine that enrols now.
			earlier := namesakes[n]
			i.records.forget(earlier)
			machine = &record{
				ID: earlier.ID, Identity: earlier.Identity, FirstName: earlier.FirstName,
				timelineEnd: earlier.timelineEnd,
			}
		} else if len(i.records.byID) >= maxMachines {
			return nil, ErrFull
		}
		if enrolment.FirstName.IsValid() {
			machine.FirstName = enrolment.FirstName
		}
		i.records.keep(machine)
		i.strangers.forget(enrolment.Replaces)
		enrolled = api.Enrolled{ID: machine.ID, Credential: machine.ID + "." + rand.Text()}
		machine.CredentialHash, machine.Enrolled = api.Hash(enrolled.Credential), i.conditions().now
		return []put{machine.stored(), {bucket: reportsBucket, key: machine.ID}}, nil
	})
	return enrolled, err
}

// Authenticate returns the id of the machine that a credential was given to.
// It does not wait for the disk, so that the next reports are read meanwhile. Storing one checks again.
func (i *Intake) Authenticate(credential string) (string, error) {
	i.store.applying.RLock()
	defer i.store.applying.RUnlock()
	if len(i.records.bearers(credential)) == 0 {
		i.noteRefusal(credential)
		return "", ErrCredential
	}
	id, _, _ := strings.Cut(credential, ".")
	return id, nil
}
