package installer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/guard/coverage"
	"guard/installer/internal/doctor"
	"guard/internal/textfmt"
)

// ledger returns what has been counted of a profile's calls, brought up to date.
func (d Doctor) ledger(ctx context.Context, subject doctor.Subject) *coverage.Ledger {
	ledger := coverage.Open(d.coveredProfile(subject))
	ledger.Update(ctx)
	return ledger
}

func (d Doctor) coveredProfile(subject doctor.Subject) coverage.Profile {
	return coverage.Profile{
		Workstation: d.scope.Workstation,
		Agent:       subject.Site.Agent,
		Dir:         subject.Profile.Dir,
		Program:     subject.Profile.Agent.Program(d.scope.Workstation),
		Since:       d.notingSince(),
		Avoids:      d.scope.Avoids,
		Fault: func(dir string) (cause, fix string, found bool) {
			there := subject.WithEmptyCache()
			there.Cwd = dir
			finding, found := whyUnguarded(there)
			// A variable that this shell has and the hourly job lacks would look repaired.
			return finding.Cause, finding.Fix, found && filepath.IsAbs(finding.File)
		},
	}
}

// whyUnguarded returns what keeps the hook from working in a subject's folder. It starts the hook, but no agent.
func whyUnguarded(subject doctor.Subject) (fault Finding, found bool) {
	fault, found = quickError(subject)
	if found {
		return fault, true
	}
	ctx := context.Background()
	subject.Quick = true
	answering, _, silent := firstAnswering(ctx, subject, doctor.Inspect(ctx, subject).Open())
	if answering != nil || len(silent) == 0 {
		return Finding{}, false
	}
	return silent[0], true
}

// notingSince returns when the person's install, or the one for all users, began to note calls.
func (d Doctor) notingSince() (since time.Time) {
	for _, system := range []bool{false, true} {
		scope := d.scope
		scope.System = system
		remembered, _ := scope.readState() // Without it, coverage is unknown.
		if !remembered.NotingSince.IsZero() && (since.IsZero() || remembered.NotingSince.Before(since)) {
			since = remembered.NotingSince
		}
	}
	return since
}

// hasOwnCalls is false where transcripts would be counted twice, or are not of the account that is asked about.
func hasOwnCalls(subject doctor.Subject) bool {
	return !subject.ForAllUsers && (subject.Profile.IsDefault || !subject.Site.Agent.ProfilesShareLastCall)
}

// addCoverage completes a profile's report with the evidence of its transcripts.
func (d Doctor) addCoverage(ctx context.Context, subject doctor.Subject, report *AgentReport, options DoctorOptions) {
	if ctx.Err() != nil || subject.ForAllUsers && !d.scope.HasAccounts() {
		return
	}
	if !hasOwnCalls(subject) {
		report.CoverageUnknown = CountedElsewhere
		return
	}
	ledger := d.ledger(ctx, subject)
	if report.Proven == Yes {
		ledger.NoteProof()
	}
	if !options.DryRun {
		_ = ledger.Save() // Without it, the next run reads the transcripts again.
	}
	counts, err := ledger.Counts()
	counted := time.Now().AddDate(0, 0, -coverage.Days+1)
	switch {
	case err != nil:
		report.CoverageUnknown = err.Error()
		reason, _ := errors.AsType[coverage.FileError](err)
		report.UnreadTranscript = reason.File
	case counts.Calls == 0 && report.Seen.After(counted) && report.Seen.After(d.notingSince()):
		report.CoverageUnknown = "the hook was called, but no transcript has a finished call"
	default:
		report.Coverage = &counts
	}
	report.Gaps = ledger.Gaps()
	for _, finding := range gapFindings(report.Profile, report.Gaps) {
		report.Protected = false
		report.Findings = append(report.Findings, finding)
	}
}

// gapFindings has one error for each cause of open gaps.
func gapFindings(profile string, gaps []coverage.Gap) (findings []Finding) {
	var sums []coverage.Gap
	for _, gap := range gaps {
		if !gap.Open {
			continue
		}
		same := slices.IndexFunc(sums, func(sum coverage.Gap) bool { return sum.Cause == gap.Cause })
		if same < 0 {
			sums = append(sums, gap)
			continue
		}
		sums[same].Unguarded += gap.Unguarded
		sums[same].MissedStops += gap.MissedStops
		sums[same].Rules = distinct(slices.Concat(sums[same].Rules, gap.Rules))
	}
	for _, sum := range sums {
		detail := fmt.Sprintf("%s, the latest at %s",
			textfmt.Count(sum.Unguarded, "call"), sum.Last.Local().Format("2006-01-02 15:04"))
		if sum.MissedStops > 0 {
			detail += fmt.Sprintf("; %d would have been stopped (%s)", sum.MissedStops, strings.Join(sum.Rules, ", "))
		}
		findings = append(findings, Finding{
			Level:  doctor.Error,
			File:   profile,
			Cause:  "calls ran without guard: " + sum.Cause,
			Detail: detail,
			Fix:    sum.Fix,
		})
	}
	return findings
}

// beforeRepair reads a broken profile's transcripts while its settings still show why calls went unguarded.
// It returns what is wrong with them, if anything.
func (d Doctor) beforeRepair(subject doctor.Subject) Finding {
	if !hasOwnCalls(subject) || !coverage.IsKnownFor(subject.Site.Agent.ID) {
		fault, _ := quickError(subject)
		return fault
	}
	fault, isBroken := whyUnguarded(subject)
	if isBroken {
		_ = d.ledger(context.Background(), subject).Save() // The gap is found again, without its cause.
	}
	return fault
}
