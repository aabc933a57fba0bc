package registry

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"guard/guard"
	"guard/installer"
	"guard/internal/clock"
	"guard/release"
	"guard/release/fleet/internal/api"
	"guard/release/internal/channel"
)

const (
	longestRule  = 100
	installThere = "install guard there, with `" + api.FleetOption + "` and GUARD_ENROLL_TOKEN"
	// updateGrace lets a laptop miss its channel for a while, as long as it is not known to be behind.
	updateGrace = 24 * time.Hour
)

// digest is the part of a report that decides the state and the totals.
type digest struct {
	// Doctor is protected or unprotected.
	Doctor api.Standing `json:"doctor"`
	// Alias is the name that the report gave, when that is not the enrolled one.
	Alias        string            `json:"alias,omitempty"`
	Uninstalled  bool              `json:"uninstalled,omitempty"`
	GuardVersion string            `json:"guard_version,omitempty"`
	PolicyHash   string            `json:"policy_hash,omitempty"`
	PolicyEmpty  bool              `json:"policy_empty,omitempty"`
	Update       *release.Status   `json:"update,omitempty"`
	Rules        []guard.RuleCount `json:"rules,omitempty"`
	Lifts        []lift            `json:"lifts,omitempty"`
	Exceptions   []exception       `json:"exceptions,omitempty"`
	// LastHookFailure is zero unless the hook failed in the day before the report.
	LastHookFailure time.Time `json:"last_hook_failure,omitzero"`
	// Manager is the package manager that owns the binary.
	Manager string `json:"manager,omitempty"`
	// Days is nil for a machine that sends no daily counts.
	Days []dayCount `json:"days,omitzero"`
	// PolicyFetched is zero unless the policy comes from a repository.
	PolicyFetched time.Time    `json:"policy_fetched,omitzero"`
	Coverage      api.Coverage `json:"coverage,omitzero"`
	// Gap is the one that the overview shows.
	Gap *api.Incident `json:"gap,omitempty"`
}

// clip bounds what a machine can make the server hold in memory,
// and keeps it from acting on a terminal that shows the metrics.
func clip(text string, limit int) string {
	text = api.Inert(text, "")
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

func digestOf(report api.Report, received time.Time) digest {
	latest := digest{
		Doctor:        doctorsStanding(report),
		Uninstalled:   report.Uninstalled,
		GuardVersion:  clip(report.GuardVersion, 64),
		PolicyHash:    clip(report.PolicyHash, 64),
		PolicyEmpty:   report.PolicyEmpty,
		Lifts:         liftsOf(report),
		Exceptions:    exceptionsOf(report),
		Days:          dayCounts(report, received),
		Manager:       clip(report.Binary.Manager, 64),
		PolicyFetched: byServersClock(report.PolicyFetched, report, received),
		Coverage:      api.CoverageOf(report.Agents),
	}
	if report.Time.Sub(report.LastHookFailure) < day {
		latest.LastHookFailure = byServersClock(report.LastHookFailure, report, received)
	}
	if report.Update != nil {
		update := *report.Update
		update.Version = clip(update.Version, 64)
		update.PolicyHash = clip(update.PolicyHash, 64)
		update.Error = clip(update.Error, 300)
		update.PublicError = ""
		// The code may be copied into a public manifest, so it must be nothing but a code.
		if !channel.IsRolloutCode(update.RolloutCode) {
			update.RolloutCode = ""
		}
		update.Checked = byServersClock(update.Checked, report, received)
		latest.Update = &update
	}
	for _, count := range report.Rules {
		count.Rule = clip(count.Rule, longestRule)
		count.OverrideRate = 0
		latest.Rules = append(latest.Rules, count)
	}
	return latest
}

// byServersClock goes by a moment's age when the report was made, since the machine's clock may be wrong.
func byServersClock(moment time.Time, report api.Report, received time.Time) time.Time {
	if report.Time.IsZero() || moment.IsZero() {
		return moment
	}
	return received.Add(-max(0, report.Time.Sub(moment)))
}

// doctorsStanding names the first error. A project that switches the hook off is
// only a warning to doctor, which judges one folder; the fleet judges the machine.
func doctorsStanding(report api.Report) api.Standing {
	if report.Uninstalled {
		return api.Standing{State: api.Unprotected, Cause: "guard was uninstalled", Fix: installThere}
	}
	var problems, warnings []installer.Finding
	protected := report.Protected && len(report.Agents) > 0 && len(report.OtherProjects) == 0
	sort := func(agent string, findings []installer.Finding) {
		for _, finding := range findings {
			if !strings.HasPrefix(finding.Cause, agent) {
				finding.Cause = agent + ": " + finding.Cause
			}
			if finding.Level == "error" {
				problems = append(problems, finding)
			} else {
				warnings = append(warnings, finding)
			}
		}
	}
	sort("", report.Findings)
	for _, agent := range report.Agents {
		protected = protected && agent.Protected
		sort(agent.Name, agent.Findings)
	}
	if !protected {
		return firstOf(
			api.Unprotected,
			append(problems, report.OtherProjects...),
			installer.Finding{Cause: "doctor fails", Fix: "run `guard doctor` there"},
		)
	}
	return firstOf(api.Protected, warnings, installer.Finding{})
}

func firstOf(state api.State, findings []installer.Finding, otherwise installer.Finding) api.Standing {
	first := append(findings, otherwise)[0]
	if first.File != "" {
		first.Cause += " (" + first.File + ")"
	}
	first.Cause = clip(first.Cause, 300)
	if len(findings) > 1 {
		first.Cause += fmt.Sprintf(", and %d more", len(findings)-1)
	}
	return api.Standing{State: state, Cause: first.Cause, Fix: clip(first.Fix, 200)}
}

// conditions is what a state depends on besides the machine's own report.
// States are worked out on reading, since silence sends nothing.
type conditions struct {
	now         time.Time
	silentAfter time.Duration
	manifest    *channel.Manifest
	// expires is when the manifest or its key list does, whichever is first.
	expires time.Time
	// holders may be read only under the store's lock.
	holders *policyHolders
}

// isFresh is false too for a report from the future, which a clock that was put back leaves.
func (at conditions) isFresh(machine *record) bool {
	return at.now.Sub(machine.Received).Abs() <= at.silentAfter
}

// standing also returns since when it holds, as far as that is known.
func (at conditions) standing(machine *record) (api.Standing, time.Time) {
	const checkIt = "if the machine is in use, run `guard sync` there"
	switch last := machine.Latest.Doctor; {
	case machine.Latest.Uninstalled:
		last.Fix += ifRetired(machine)
		return last, machine.Received
	case machine.CredentialHash == "":
		revoked := api.Standing{
			State: api.Silent,
			Cause: "its credential was revoked",
			Fix:   "set GUARD_ENROLL_TOKEN there and run `guard install " + api.FleetOption + "`" + ifRetired(machine),
		}
		// Revoking repairs nothing, so it must not make the fleet look better.
		if last.State == api.Unprotected {
			revoked.State, revoked.Cause = last.State, last.Cause+"; "+revoked.Cause
			if last.Fix != "" {
				revoked.Fix = last.Fix + "; then " + revoked.Fix
			}
		}
		return revoked, at.now
	case machine.Received.IsZero():
		return api.Standing{
			State: api.NeverSeen,
			Cause: "it enrolled, but has sent no report",
			Fix:   "run `guard sync` there",
		}, machine.Enrolled
	case !at.isFresh(machine):
		since := clock.Earlier(at.now, machine.Received.Add(at.silentAfter))
		// A closed laptop is no repair, so silence must not make the fleet look better.
		if last.State == api.Unprotected {
			last.Cause += "; it has stopped reporting since"
			last.Fix = cmp.Or(last.Fix, checkIt) + ifRetired(machine)
			return last, since
		}
		cause := "it has stopped reporting; it was " + string(last.State)
		return api.Standing{State: api.Silent, Cause: cause, Fix: checkIt}, since
	case last.State != api.Protected:
		return last, machine.Received
	}
	if behind := at.behind(machine); behind.Cause != "" {
		behind.State = api.Outdated
		if at.manifest != nil && at.manifest.Published.After(machine.Received) {
			return behind, clock.Earlier(at.now, at.manifest.Published)
		}
		return behind, machine.Received
	}
	// This comes before doctor's warnings, of which a machine may have one for good.
	if alias := machine.Latest.Alias; alias != "" && machine.Latest.Doctor.State == api.Protected {
		return api.Standing{
			State: api.Protected, Cause: "its last report came from " + alias,
			Fix: "if that is another machine, run `guard install " + api.FleetOption +
				"` there, with the enrolment token",
		}, machine.Received
	}
	return machine.Latest.Doctor, machine.Received
}

func ifRetired(machine *record) string {
	return "; if it is retired, run `guard fleet remove " + machine.ID + "`"
}

// offer is what a machine should run:
// by the served manifest if there is one, since its own view may come from a stale copy.
func (at conditions) offer(update release.Status) release.Status {
	if at.manifest != nil {
		offer := at.manifest.OfferTo(update.Bucket, update.RolloutCode)
		// A rollback holds only until another release is offered.
		update.RolledBack = update.RolledBack && update.Version == offer.Version
		update.Version, update.PolicyHash, update.Expires = offer.Version, offer.Policy.SHA256, at.expires
	}
	return update
}

func (at conditions) behind(machine *record) (behind api.Standing) {
	latest := machine.Latest
	if latest.Update == nil {
		if at.manifest != nil {
			return api.Standing{
				Cause: "it has not joined the team's channel",
				Fix:   "run the channel's install script there, and then `guard sync`",
			}
		}
		return at.lacksTeamRules(machine)
	}
	offer := at.offer(*latest.Update)
	behind.Fix = "run `guard sync` there, or wait for the next one"
	switch {
	case at.now.After(offer.Expires):
		behind.Cause = "its channel expired on " + offer.Expires.Format(time.DateOnly)
		behind.Fix = renewalOf(at.firstToExpire())
		return behind
	case offer.Version != "" && offer.Version != latest.GuardVersion:
		behind.Cause = fmt.Sprintf(
			"it runs %s, and is offered %s",
			cmp.Or(latest.GuardVersion, "no working guard"),
			offer.Version,
		)
		if offer.RolledBack {
			behind.Cause += ", which was rolled back there"
			behind.Fix = "ask its user why; it stays until you publish another release"
		} else if latest.Manager != "" {
			behind.Fix = "upgrade it there with " + latest.Manager + "; `guard update` prints the command"
		}
	case offer.PolicyHash != "" && offer.PolicyHash != latest.PolicyHash && !at.awaitsPolicy(machine):
		behind.Cause = "it does not have the team's current policy"
	case machine.Received.Sub(offer.Checked) > updateGrace:
		behind.Cause = "no update has worked since " + offer.Checked.Format(time.DateOnly)
	case offer.PolicyHash == "":
		return at.lacksTeamRules(machine)
	default:
		return api.Standing{}
	}
	if offer.Error != "" {
		behind.Cause += "; the last update failed: " + offer.Error
		behind.Fix = "run `guard sync` there to see why"
	}
	return behind
}
