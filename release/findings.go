package release

import (
	"cmp"
	"time"

	"guard/installer"
)

const (
	day = 24 * time.Hour
	// staleAfter is how long a machine may go without reaching its source before doctor warns.
	staleAfter = 3 * day
)

// Findings says, for doctor, whether the team's rules are missing, and how stale they may be, wherever they come from.
func Findings(scope installer.Scope) (findings []installer.Finding) {
	own := slotOf(scope)
	sources := append(own.channelSources(), own.repositorySources()...)
	if !own.System {
		// The policy of the install for all users applies to the person too, whatever they follow.
		sources = append(sources, own.forAllUsers().repositorySources()...)
	}
	for _, source := range sources {
		findings = append(findings, source.findings()...)
	}
	return findings
}

// policySource is where the team's policy comes from, a channel or a repository, as doctor sees it.
// Each kind describes itself and words its own problems. Which of them count, and how much, is decided here.
type policySource struct {
	slot policySlot
	// file holds the source's state.
	file string
	// damaged is set if that file can't be read, and missing if the source has never delivered.
	damaged, missing *problem
	// outranked is set if the person should know that another source's policy is in force.
	outranked *problem
	// empty is set if the source delivers a policy that holds nothing.
	empty *problem
	// delivered is the hash of the policy that the slot should hold, or "".
	delivered string
	freshness freshness
	// stale is what to say if freshness has run out.
	stale *problem
}

// problem is a finding without its level. An empty file stands for the source's own.
type problem struct{ file, cause, detail, fix string }

// freshness is how well a machine keeps up with its source.
type freshness struct {
	// checked is the time of the last success, and failure is why the last attempt failed.
	checked time.Time
	failure string
	// expired says that the source no longer vouches for what it delivered.
	expired bool
}

func (f freshness) isStale() bool {
	return f.expired || f.failure != "" || time.Since(f.checked) > staleAfter
}

func (f freshness) days() int { return int(time.Since(f.checked) / day) }

func (f freshness) date() string { return f.checked.Local().Format("2006-01-02 at 15:04") }

// findings are errors when the team's rules don't apply, and warnings while the last good policy holds.
func (s policySource) findings() (findings []installer.Finding) {
	add := func(level string, found *problem) {
		if found != nil {
			findings = append(findings, installer.Finding{
				Level: level, File: cmp.Or(found.file, s.file), Cause: found.cause,
				Detail: found.detail, Fix: found.fix,
			})
		}
	}
	if s.damaged != nil {
		add(s.damageLevel(), s.damaged)
	}
	add("error", s.missing)
	if s.freshness.isStale() {
		add("warning", s.stale)
	}
	if s.delivered != "" && !s.slot.holds(s.delivered) {
		add("error", &problem{
			file:  s.slot.policyFile(),
			cause: "the team's policy is missing or was changed on this machine",
			fix:   s.slot.retryAdvice(""),
		})
	}
	add("warning", s.outranked)
	add("warning", s.empty)
	return findings
}

// damageLevel is the level of a finding about a state file that can't be read. Only that file knows
// whether the team has rules, so a machine without a team policy may have lost them.
func (s policySource) damageLevel() string {
	_, err := s.slot.read()
	if err != nil && s.slot.outranker(channelRank) == "" {
		return "error"
	}
	return "warning"
}

// PolicyFetched returns when the policy in force was last known to be its repository's newest.
// It is zero if that policy comes from no repository.
func PolicyFetched(scope installer.Scope) time.Time {
	own := slotOf(scope)
	for _, source := range append(own.forAllUsers().repositorySources(), own.repositorySources()...) {
		if source.delivered != "" {
			return source.freshness.checked
		}
	}
	return time.Time{}
}

// PolicyIsEmpty reports whether a team's policy is in force that holds nothing.
func PolicyIsEmpty(scope installer.Scope) bool {
	slot := slotOf(scope)
	if slot.outranker(channelRank) != "" {
		slot = slot.forAllUsers()
	}
	policy, err := slot.read()
	return err == nil && isEmptyPolicy(policy)
}
