package registry

import (
	"crypto/subtle"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// mostSharers bounds the clones of one credential and the accounts of one host, which need no enrolment token.
const mostSharers = 1000

// bearers returns the records that report with a credential: the one that it was given to, and its clones.
func (r *records) bearers(credential string) (bearers []*record) {
	id, _, _ := strings.Cut(credential, ".")
	hash := []byte(api.Hash(credential))
	for _, candidate := range append([]string{id}, r.clones[id]...) {
		machine := r.byID[candidate]
		if machine != nil && subtle.ConstantTimeCompare([]byte(machine.CredentialHash), hash) == 1 {
			bearers = append(bearers, machine)
		}
	}
	return bearers
}

// sender returns the bearer that a report comes from, or nil for a clone that has no record yet.
func (at conditions) sender(bearers []*record, report api.Report) *record {
	isNamesake := func(machine *record) bool { return machine.lastName() == roster.Key(report.Identity) }
	if report.Serial.Mark == "" {
		// An older guard sends no serial.
		return bearers[max(0, slices.IndexFunc(bearers, isNamesake))]
	}
	hasNoChain := func(machine *record) bool { return machine.Serial.Mark == "" || report.Serial.Skips(machine.Serial) }
	// A machine that is reset to a snapshot every night should not leave a record behind each time.
	isVacant := func(machine *record) bool {
		return !at.isFresh(machine) && machine.Latest.Doctor.State != api.Unprotected
	}
	for _, isSender := range []func(*record) bool{
		func(machine *record) bool { return report.Serial.Continues(machine.Serial) },
		func(machine *record) bool { return isNamesake(machine) && (hasNoChain(machine) || isVacant(machine)) },
		func(machine *record) bool { return len(bearers) == 1 && hasNoChain(machine) },
	} {
		position := slices.IndexFunc(bearers, isSender)
		if position >= 0 {
			return bearers[position]
		}
	}
	return nil
}

// lastName is the key of the name that the machine's latest report gave.
func (m *record) lastName() string {
	if m.Latest.Alias != "" {
		return roster.Key(api.ParseName(m.Latest.Alias))
	}
	return roster.Key(m.Identity)
}

// addClone gives a clone a record of its own, and returns the writes for the other bearers.
func (r *records) addClone(credential string, identity api.Identity, at conditions) (*record, []put, error) {
	origin, _, _ := strings.Cut(credential, ".")
	if len(r.clones[origin]) >= mostSharers {
		return nil, nil, ErrTooManySharers
	}
	bearers := r.bearers(credential)
	clone, err := r.addSharer(record{
		Identity: identity, FirstName: bearers[0].firstName(), CredentialHash: api.Hash(credential), CloneOf: origin,
	}, at)
	if err != nil {
		return nil, nil, err
	}
	// The first clone to report passed for the image under a new name. Now it is known to be a machine of its own.
	var puts []put
	for _, machine := range bearers {
		if machine.Latest.Alias == "" {
			continue
		}
		r.forget(machine)
		machine.FirstName = machine.firstName()
		machine.Identity = api.ParseName(machine.Latest.Alias)
		machine.Latest.Alias = ""
		r.keep(machine)
		puts = append(puts, machine.stored())
	}
	return clone, puts, nil
}

// addSharer keeps the record of a machine that reports with a credential which was given to another.
func (r *records) addSharer(machine record, at conditions) (*record, error) {
	if !machine.IsValid() {
		return nil, ErrName
	}
	if len(r.byID) >= maxMachines {
		return nil, ErrFull
	}
	machine.ID = newID()
	machine.Enrolled = at.now
	r.keep(&machine)
	return &machine, nil
}
