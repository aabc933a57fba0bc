package registry

import (
	"guard/release/fleet/internal/api"
)

// ReceiveAccount stores what an install for all users has found out about one account there.
// The report has the serial of that install's own last one, which says on which clone the account is.
// It returns the id of the last event that came from the account's log.
func (i *Intake) ReceiveAccount(credential string, report api.Report, sent []byte) (lastEvent string, err error) {
	at := i.conditions()
	news := newsOf(report, sent, at.now)
	err = i.store.commit(func() ([]put, error) {
		bearers := i.records.bearers(credential)
		if len(bearers) == 0 {
			return nil, ErrCredential
		}
		host := at.sender(bearers, report)
		if host == nil {
			return nil, ErrShared
		}
		// An account is named after its host's record, which stays when the host is renamed.
		identity := api.Identity{Machine: host.Machine, User: report.User}
		if at.reportsItself(i.records.namesakes(identity)) {
			return nil, nil
		}
		account, err := i.records.accountOn(host, identity, at)
		if err != nil {
			return nil, err
		}
		i.records.forget(account)
		account.Identity = identity
		account.CredentialHash = host.CredentialHash
		i.records.keep(account)
		lastEvent = account.LastEvent
		return i.take(account, news, at), nil
	})
	return lastEvent, err
}

// reportsItself is true of an account that has enrolled on its own. Its own reports know more of it.
func (at conditions) reportsItself(namesakes []*record) bool {
	for _, machine := range namesakes {
		if machine.Host == "" && at.isActive(machine) {
			return true
		}
	}
	return false
}

// findAccount returns nil for an account that its host has not reported for.
func (r *records) findAccount(host *record, user string) *record {
	for _, id := range r.accounts[host.ID] {
		if r.byID[id].User == user {
			return r.byID[id]
		}
	}
	return nil
}

// accountOn returns the record of an account on a host, and adds it if need be.
func (r *records) accountOn(host *record, identity api.Identity, at conditions) (*record, error) {
	account := r.findAccount(host, identity.User)
	if account != nil {
		return account, nil
	}
	if len(r.accounts[host.ID]) >= mostSharers {
		return nil, ErrTooManySharers
	}
	firstName := api.Identity{Machine: host.firstName().Machine, User: identity.User}
	return r.addSharer(record{Identity: identity, FirstName: firstName, Host: host.ID}, at)
}
