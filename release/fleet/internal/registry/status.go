package registry

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"
	"golang.org/x/mod/semver"

	"guard/guard"
	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

const statusVersion = 1

// Status returns every machine's state, with the totals.
func (r *Registry) Status() api.Status {
	at := r.conditions()
	status := api.Status{Version: statusVersion, Time: at.now, Totals: map[api.State]int{}}
	if at.manifest != nil {
		status.Channel = &api.Channel{
			Version: at.manifest.Current.Version,
			Rollout: at.manifest.Rollout,
			Expires: at.manifest.Expires,
		}
	}
	r.mutex.RLock()
	status.Machines, status.Releases, status.Rules = r.lines(at), r.releases(at), r.ruleCounts()
	r.mutex.RUnlock()
	states := api.States()
	slices.SortFunc(status.Machines, func(a, b api.Machine) int {
		if a.State != b.State {
			return slices.Index(states, a.State) - slices.Index(states, b.State)
		}
		return cmp.Or(
			strings.Compare(a.Machine, b.Machine),
			strings.Compare(a.User, b.User),
			strings.Compare(a.ID, b.ID),
		)
	})
	for _, state := range states {
		status.Totals[state] = 0
	}
	for _, machine := range status.Machines {
		status.Totals[machine.State]++
	}
	status.Protected = len(status.Machines) > 0 && status.Totals[api.Protected] == len(status.Machines)
	return status
}

func (at conditions) line(machine *record) api.Machine {
	standing, _ := at.standing(machine)
	return api.Machine{
		ID:           machine.ID,
		Identity:     machine.Identity,
		Standing:     standing,
		LastReport:   machine.Received,
		GuardVersion: machine.Latest.GuardVersion,
	}
}

// lines has the enrolled machines, and the roster's entries that none of them satisfies.
func (r *Registry) lines(at conditions) []api.Machine {
	expected, seen := roster.NewIndex(r.roster), make([]bool, len(r.roster))
	lines := make([]api.Machine, 0, len(r.machines))
	for _, machine := range r.machines {
		line := at.line(machine)
		for _, n := range expected.SatisfiedBy(machine.Identity) {
			seen[n], line.Note = true, cmp.Or(line.Note, r.roster[n].Note)
		}
		lines = append(lines, line)
	}
	for n, entry := range r.roster {
		if !seen[n] {
			lines = append(lines, api.Machine{Identity: entry.Identity, Note: entry.Note, Standing: api.Standing{
				State: api.NeverSeen, Cause: "it is on the roster, and has never reported", Fix: installThere,
			}})
		}
	}
	return lines
}

func (r *Registry) releases(at conditions) []api.Release {
	counts := map[string]api.Release{}
	add := func(version string, running, offered int) {
		counts[version] = api.Release{
			Version:  version,
			Machines: counts[version].Machines + running,
			Offered:  counts[version].Offered + offered,
		}
	}
	if at.manifest != nil {
		add(at.manifest.Current.Version, 0, 0)
	}
	for _, machine := range r.machines {
		if latest := machine.Latest; !latest.Uninstalled {
			add(latest.GuardVersion, 1, 0)
			if latest.Update != nil {
				add(at.offer(*latest.Update).Version, 0, 1)
			}
		}
	}
	delete(counts, "")
	releases := make([]api.Release, 0, len(counts))
	for _, count := range counts {
		releases = append(releases, count)
	}
	slices.SortFunc(releases, func(a, b api.Release) int {
		return cmp.Or(semver.Compare("v"+b.Version, "v"+a.Version), strings.Compare(a.Version, b.Version))
	})
	return releases
}

func (r *Registry) ruleCounts() []guard.RuleCount {
	var counts []guard.RuleCount
	for _, machine := range r.machines {
		counts = append(counts, machine.Latest.Rules...)
	}
	return guard.SumCounts(counts)
}

// Detail returns one machine with its history and its latest report.
func (r *Registry) Detail(name string) (detail api.Detail, err error) {
	at := r.conditions()
	r.mutex.RLock()
	defer r.mutex.RUnlock()
	machine, err := r.find(name)
	if err != nil {
		return detail, err
	}
	detail = api.Detail{
		Machine:  at.line(machine),
		Enrolled: machine.Enrolled,
		History:  append([]api.Change{}, at.history(machine)...),
	}
	detail.Note = r.rosterNote(machine)
	err = r.db.View(func(tx *bolt.Tx) error {
		if stored := get(tx, reportsBucket, machine.ID); stored != nil {
			return json.Unmarshal(stored, &detail.Report)
		}
		return nil
	})
	if detail.Report != nil {
		detail.Report.Rules = guard.SumCounts(detail.Report.Rules)
	}
	return detail, err
}
