package installer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard/guard/coverage"
	"guard/installer/internal/doctor"
	"guard/internal/clock"
)

// mostProjects bounds doctor's time on a machine whose agents have collected folders without end.
const mostProjects = 10_000

// addTranscriptProjects takes each profile's folders from its stored ledger, and so reads no transcript.
func (d Doctor) addTranscriptProjects(subjects []doctor.Subject) {
	for n, subject := range subjects {
		if hasOwnCalls(subject) {
			subjects[n].WorkedIn = coverage.Open(d.coveredProfile(subject)).Dirs()
		}
	}
}

// recentProjects returns the other folders that any agent has been used in, the most
// recent first. If there are more than limit, it leaves out the oldest and says so.
func recentProjects(
	ctx context.Context, subjects []doctor.Subject, current string, limit int,
) (dirs []string, warning []Finding) {
	lastUsed := map[string]time.Time{}
	for _, subject := range subjects {
		for _, dir := range subject.Projects() {
			if ctx.Err() != nil {
				return nil, nil
			}
			if dir == current || !filepath.IsAbs(dir) || subject.Avoids(dir) {
				continue
			}
			used, known := lastUsed[dir]
			if !known {
				used, known = lastChanged(dir)
			}
			if !known {
				continue
			}
			if subject.Checks.LastUsed != nil {
				used = later(used, subject.Checks.LastUsed(subject, dir))
			}
			lastUsed[dir] = used
		}
	}
	dirs = slices.SortedFunc(maps.Keys(lastUsed), func(a, b string) int {
		return cmp.Or(lastUsed[b].Compare(lastUsed[a]), cmp.Compare(a, b))
	})
	if len(dirs) <= limit {
		return dirs, nil
	}
	return dirs[:limit], []Finding{{
		Level: doctor.Warning,
		Cause: fmt.Sprintf("only the %d most recent of %d other projects were checked", limit, len(dirs)),
		Fix:   "run `guard doctor` inside an older project to check it",
	}}
}

// lastChanged estimates when someone last worked in a project. canEnter is false for a folder in which nobody can.
func lastChanged(dir string) (changed time.Time, canEnter bool) {
	// The "." makes this fail for a file, and for a folder without the permission to enter it.
	info, err := os.Stat(dir + string(filepath.Separator) + ".")
	if err != nil {
		return changed, false
	}
	changed = later(changed, info.ModTime())
	// Almost every git command that changes something replaces a file in .git.
	info, err = os.Stat(filepath.Join(dir, ".git"))
	if err == nil {
		changed = later(changed, info.ModTime())
	}
	return changed, true
}

// later returns the later of two times, unless the candidate was written by a clock that was ahead.
func later(known, candidate time.Time) time.Time {
	if candidate.After(known) && !clock.InFuture(candidate) {
		return candidate
	}
	return known
}

// checkProjects inspects each folder for each profile, and reports those that switch the hook off, in their order.
func checkProjects(ctx context.Context, subjects []doctor.Subject, dirs []string) []Finding {
	bySubject := make([]map[string][]Finding, len(subjects))
	var running sync.WaitGroup
	for n, subject := range subjects {
		running.Go(func() { bySubject[n] = errorsByProject(ctx, subject, dirs) })
	}
	running.Wait()

	findings := []Finding{}
	// Two profiles of an agent, or two folders of a repository, can have the same finding.
	reported := map[Finding]bool{}
	for _, dir := range dirs {
		for _, byProject := range bySubject {
			for _, finding := range byProject[dir] {
				if !reported[finding] {
					reported[finding] = true
					findings = append(findings, finding)
				}
			}
		}
	}
	return findings
}

// errorsByProject words each error as a warning, since it does not concern the folder that doctor runs in.
func errorsByProject(ctx context.Context, subject doctor.Subject, dirs []string) map[string][]Finding {
	if len(dirs) == 0 {
		return nil
	}
	subject.Quick = true
	// What is wrong outside any project too is no fault of a project's.
	subject.Cwd = rootOf(subject.Cwd)
	wrongEverywhere := map[string]bool{}
	for _, finding := range doctor.Inspect(ctx, subject).Findings() {
		wrongEverywhere[finding.File] = true
	}
	byProject := map[string][]Finding{}
	for _, dir := range dirs {
		if ctx.Err() != nil {
			break
		}
		subject.Cwd = dir
		for _, finding := range doctor.Inspect(ctx, subject).Findings() {
			if isError(finding) && !wrongEverywhere[finding.File] {
				finding.Level = doctor.Warning
				finding.Cause = subject.Site.Agent.Name + " is unprotected in this project: " + finding.Cause
				byProject[dir] = append(byProject[dir], finding)
			}
		}
	}
	return byProject
}
