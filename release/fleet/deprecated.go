package fleet

// This file keeps the names of the first release working. Nothing in guard itself may use them.

import (
	"context"
	"time"

	"guard/installer"
	"guard/internal/ago"
	"guard/release"
)

// Member is a Machine with its channel's client embedded.
//
// Deprecated: Use Machine.
type Member struct {
	release.Client //nolint:staticcheck // The embedded type is part of the released API.
}

func (m Member) machine() Machine {
	scope := installer.Scope{Workstation: m.Workstation, System: m.System, Executable: m.Executable, Version: m.Version}
	return Machine{Scope: scope, Progress: m.Progress}
}

// URL calls [Machine.URL].
func (m Member) URL() string { return m.machine().URL() }

// Enroll calls [Machine.Enroll].
func (m Member) Enroll(ctx context.Context, address string) (name string, err error) {
	return m.machine().Enroll(ctx, address)
}

// SetLiveProof calls [Machine.SetLiveProof].
func (m Member) SetLiveProof(on bool) error { return m.machine().SetLiveProof(on) }

// Findings calls [Machine.Findings].
func (m Member) Findings() []installer.Finding { return m.machine().Findings() }

// Preview calls [Machine.Preview].
func (m Member) Preview(ctx context.Context) ([]byte, error) { return m.machine().Preview(ctx) }

// Sync calls [Machine.Sync].
func (m Member) Sync(ctx context.Context, handOver bool) (Synced, error) {
	return m.machine().Sync(ctx, handOver)
}

// Uninstall calls [Machine.Uninstall].
func (m Member) Uninstall(ctx context.Context) (changes []installer.Change, unreported, err error) {
	return m.machine().Uninstall(ctx)
}

// Ago returns words such as "5 min ago".
//
// Deprecated: It is a helper of guard's own, and no part of the fleet.
func Ago(then, now time.Time) string { return ago.Text(then, now) }
