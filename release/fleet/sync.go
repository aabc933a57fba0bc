package fleet

import (
	"context"
	"errors"
	"os"

	"guard/installer"
	"guard/release"
)

// ErrNotInstalled keeps a job that was left over from putting guard back.
var ErrNotInstalled = errors.New("guard is not installed for this account, so there is nothing to keep up; run `guard install`, or add --system for the install for all users")

// Synced is the outcome of each step of a sync.
type Synced struct {
	// Update is nil without a channel.
	Update *release.Result
	// Replaced says that the binary is a new one now, which should take the other steps: the old one would undo its entries.
	Replaced bool
	Changes  []installer.Change
	Doctor   installer.Report
	// ReportedTo is empty without a server.
	ReportedTo                        string
	UpdateErr, RegisterErr, ReportErr error
}

// Sync updates, repairs, examines and reports. A step that fails does not cancel the others.
// With handOver it ends after an update that replaces the binary.
func (m Member) Sync(ctx context.Context, handOver bool) (synced Synced, err error) {
	if !m.Installed() {
		return synced, ErrNotInstalled
	}
	running, _ := os.Stat(m.Binary().Path)
	unlock, err := m.lock(ctx, syncLock)
	if err != nil {
		return synced, err
	}
	defer unlock()
	if !m.Installed() {
		return synced, ErrNotInstalled
	}
	if result, err := m.Update(ctx); !errors.Is(err, release.ErrNoChannel) {
		synced.Update, synced.UpdateErr = &result, err
		if synced.Replaced = err == nil && result.NewBinary && !result.Held && result.Upgrade == ""; synced.Replaced && handOver {
			return synced, nil
		}
	}
	// Another sync or an update may have replaced it while this one waited.
	if now, err := os.Stat(m.Binary().Path); handOver && running != nil && err == nil && !os.SameFile(running, now) && synced.UpdateErr == nil {
		synced.Replaced = true
		return synced, nil
	}
	synced.Changes, synced.RegisterErr = m.Register(installer.RegisterOptions{})
	joined, err := m.load()
	synced.Doctor = m.examine(ctx, &joined, true)
	// An interrupted doctor finds faults that are not there.
	if synced.ReportErr = errors.Join(err, ctx.Err()); synced.ReportErr != nil {
		return synced, nil
	}
	if synced.ReportedTo = joined.URL; joined.URL != "" {
		synced.ReportErr = m.send(ctx, &joined, m.describe(synced.Doctor, joined))
	}
	if joined.URL != "" || joined.LiveProof {
		synced.ReportErr = errors.Join(synced.ReportErr, m.save(joined))
	}
	return synced, nil
}
