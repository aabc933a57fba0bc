package registry

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"guard/guard"
	"guard/release/fleet/internal/api"
)

// isActive says whether a machine counts in the figures. A laptop that is closed for a holiday still does.
func (at conditions) isActive(machine *record) bool {
	isRecent := at.now.Sub(machine.Received).Abs() <= api.CountedDays*day
	return isRecent && machine.CredentialHash != "" && !machine.Latest.Uninstalled
}

func (r *records) active(at conditions) []*record {
	active := make([]*record, 0, len(r.byID))
	for _, machine := range r.byID {
		if at.isActive(machine) {
			active = append(active, machine)
		}
	}
	return active
}

// addFigures sums up the machines' reports. The caller holds the lock.
func (m *Machines) addFigures(status *api.Status, at conditions) {
	active := m.records.active(at)
	status.Active = len(active)
	status.Inactive = len(m.records.byID) - len(active)
	status.Coverage, status.Uncovered = coverageOf(active)
	status.Releases = at.releases(active)
	status.Policies = at.policies(active)
	status.Rules = ruleCounts(active)
	status.Lifts = lifts(active)
	status.Exceptions = at.exceptions(active)
	status.Activity = at.activity(active)
	status.Rollout = at.rollout(m.records.byID)
}

func (at conditions) releases(machines []*record) []api.Release {
	running, offered := map[string]int{}, map[string]int{}
	if at.manifest != nil {
		offered[at.manifest.Current.Version] = 0
	}
	for _, machine := range machines {
		running[machine.Latest.GuardVersion]++
		if machine.Latest.Update != nil {
			offered[at.offer(*machine.Latest.Update).Version]++
		}
	}
	releases := []api.Release{}
	for _, version := range keysOfBoth(running, offered) {
		release := api.Release{Version: version, Machines: running[version], Offered: offered[version]}
		releases = append(releases, release)
	}
	slices.SortStableFunc(releases, func(a, b api.Release) int { return semver.Compare("v"+b.Version, "v"+a.Version) })
	return releases
}

func (at conditions) policies(machines []*record) []api.Policy {
	installed, offered := map[string]int{}, map[string]int{}
	newest := ""
	if at.manifest != nil {
		newest = at.manifest.Current.Policy.SHA256
		offered[newest] = 0
	}
	for _, machine := range machines {
		installed[machine.Latest.PolicyHash]++
		if machine.Latest.Update != nil {
			offered[at.offer(*machine.Latest.Update).PolicyHash]++
		}
	}
	policies := []api.Policy{}
	for _, hash := range keysOfBoth(installed, offered) {
		policy := api.Policy{Hash: hash, Newest: hash == newest, Machines: installed[hash], Offered: offered[hash]}
		policies = append(policies, policy)
	}
	slices.SortStableFunc(policies, func(a, b api.Policy) int {
		return cmp.Or(oneIf(b.Newest)-oneIf(a.Newest), b.Machines-a.Machines)
	})
	return policies
}

// keysOfBoth returns the keys in order, without the empty one.
func keysOfBoth(first, second map[string]int) []string {
	both := maps.Clone(first)
	maps.Copy(both, second)
	delete(both, "")
	return slices.Sorted(maps.Keys(both))
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// ruleCounts adds up as it goes, because a list of every machine's counts would take megabytes for each page.
func ruleCounts(machines []*record) []guard.RuleCount {
	var sums []guard.RuleCount
	positions := map[string]int{}
	for _, machine := range machines {
		for _, count := range machine.Latest.Rules {
			position, isKnown := positions[count.Rule]
			if !isKnown {
				positions[count.Rule] = len(sums)
				sums = append(sums, count)
				continue
			}
			sums[position].Stops += count.Stops
			sums[position].Overrides += count.Overrides
			sums[position].Watched += count.Watched
		}
	}
	return guard.SumCounts(sums)
}

// compareNames orders machines that are otherwise equal.
func compareNames(a, b api.Machine) int {
	// The machines' names nearly always decide, and the rest would cost a trip to memory for each.
	order := strings.Compare(a.Machine, b.Machine)
	if order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(a.User, b.User), strings.Compare(a.ID, b.ID))
}
