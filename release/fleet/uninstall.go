package fleet

import (
	"cmp"
	"context"
	"time"

	"guard/installer"
	"guard/release/fleet/internal/api"
)

// Uninstall removes the install, and then sends a last report. unreported says why that report was not stored.
func (m Machine) Uninstall(ctx context.Context) (changes []installer.Change, unreported, err error) {
	if m.Scope.Installed() {
		// A sync or an update that is running would put the binary and the hooks back.
		for _, name := range []string{syncLock, updateLock} {
			unlock, err := m.lock(ctx, name)
			if err != nil {
				return nil, nil, err
			}
			defer unlock()
		}
	}
	joined, unreported := m.load()
	if joined.URL == "" || m.isDisposable() {
		changes, err = m.Scope.Uninstall()
		return changes, unreported, err
	}
	// The report is made first, because the uninstall removes the policy and the channel's state.
	last := m.fleetReport(installer.Report{Version: 1, Time: time.Now().UTC().Truncate(time.Second)}, joined)
	last.Uninstalled = true
	m.sendLastLogs(ctx, joined)
	changes, err = m.Scope.Uninstall()
	if m.Scope.Installed() {
		// The uninstall has stopped half way, so the fleet is told what is left.
		last = m.currentReport(ctx, &joined)
	}
	return changes, m.send(ctx, &joined, last), err
}

// sendLastLogs comes before the last report, which ends the credential. A server without a history refuses them.
func (m Machine) sendLastLogs(ctx context.Context, joined membership) {
	server := endpoint{url: joined.URL, token: joined.Credential}
	lastStored := api.Serial{Mark: cmp.Or(joined.Serial.Mark, joined.Serial.Follows), Follows: joined.Serial.Follows}
	err := sendEvents(ctx, server, api.Batch{Identity: m.identity(), Serial: lastStored, Events: m.wholeLog()}, "")
	if err == nil {
		_ = m.sendAccounts(ctx, server, api.Report{Identity: m.identity(), Serial: lastStored})
	}
}
