package registry

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/installer"
	"guard/release/fleet/internal/api"
)

// rollout returns nil unless the served channel has one under way.
func (at conditions) rollout(machines map[string]*record) *api.Rollout {
	manifest := at.manifest
	if manifest == nil || manifest.Previous == nil {
		return nil
	}
	rollout := &api.Rollout{Started: manifest.RolloutStarted, Named: len(manifest.First)}
	var binary, policy api.Progress
	for _, machine := range machines {
		latest := &machine.Latest
		isActive := at.isActive(machine)
		// An uninstall during the rollout is lost protection.
		leftSince := latest.Uninstalled && !rollout.Started.IsZero()
		if latest.Update == nil || !isActive && !leftSince {
			continue
		}
		if !manifest.GoesFirst(latest.Update.Bucket, latest.Update.RolloutCode) {
			addToGroup(&rollout.Rest, machine, rollout.Started)
			continue
		}
		addToGroup(&rollout.First, machine, rollout.Started)
		if isActive {
			binary.Offered++
			binary.Installed += oneIf(latest.GuardVersion == manifest.Current.Version)
			policy.Offered++
			policy.Installed += oneIf(latest.PolicyHash == manifest.Current.Policy.SHA256)
		}
	}
	if manifest.Current.Version != manifest.Previous.Version {
		rollout.Binary = &binary
	}
	if manifest.Current.Policy.SHA256 != manifest.Previous.Policy.SHA256 {
		rollout.Policy = &policy
	}
	rollout.Warnings = compareGroups(rollout.First, rollout.Rest)
	return rollout
}

func addToGroup(group *api.Group, machine *record, started time.Time) {
	if machine.Received.Before(started) {
		return
	}
	group.Reported++
	group.FailedUpdates += oneIf(machine.Latest.Update.Error != "")
	group.HookFailures += oneIf(machine.Latest.HookFailed)
	group.LostProtection += oneIf(lostProtection(machine, started))
}

// lostProtection is false for a machine that was unprotected before the rollout started, which is not to blame.
func lostProtection(machine *record, started time.Time) bool {
	if machine.Latest.Doctor.State != api.Unprotected {
		return false
	}
	var lost time.Time
	for _, change := range machine.History {
		if change.State == api.Protected || change.State == api.Outdated {
			return !lost.Before(started)
		}
		if change.State == api.Unprotected {
			lost = change.Time
		}
	}
	return false
}

// reportsHookFailures goes by doctor's warning, which is all that the first release says of them.
func reportsHookFailures(report api.Report) bool {
	return slices.ContainsFunc(report.Findings, func(finding installer.Finding) bool {
		return strings.HasPrefix(finding.Cause, "hook failures in the last day")
	})
}

// compareGroups words each kind of trouble that a larger share of the first group has.
func compareGroups(first, rest api.Group) []string {
	// Without a margin, one of two large and equally healthy groups would always look worse.
	const margin = 1.25
	share := func(count int, group api.Group) float64 { return float64(count) / float64(max(1, group.Reported)) }
	warnings := []string{}
	compare := func(trouble string, inFirst, inRest int) {
		if share(inFirst, first) > margin*share(inRest, rest) {
			warnings = append(warnings, fmt.Sprintf("%s on %d of %d in the first group, and on %d of %d in the rest",
				trouble, inFirst, first.Reported, inRest, rest.Reported))
		}
	}
	compare("The update failed", first.FailedUpdates, rest.FailedUpdates)
	compare("The hook failed", first.HookFailures, rest.HookFailures)
	compare("Protection was lost", first.LostProtection, rest.LostProtection)
	return warnings
}
