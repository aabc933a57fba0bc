package installer

import (
	"fmt"

	"guard/installer/internal/doctor"
	"guard/internal/copies"
	"guard/internal/snapshots"
)

// checkDatabaseCopies warns of the databases and protected files that the hook leaves without a copy, in silence.
func (s Scope) checkDatabaseCopies() (findings []Finding) {
	store := copies.Store{Dir: copies.Dir(s.Workstation.Home)}
	if store.Dir == "" {
		return nil
	}
	gaps := snapshots.FindGaps(store.SnapshotsDir(), s.Avoids)
	for _, file := range gaps.TooLarge {
		findings = append(findings, Finding{
			Level:  doctor.Warning,
			Cause:  "a database or protected file is too large to keep, so `guard undo` can't bring it back",
			Detail: fmt.Sprintf("%s has %d MiB", file.Path, file.Size>>20),
			Fix:    "back it up yourself, or raise keep_call_size in your own policy",
		})
	}
	for _, project := range gaps.Crowded {
		findings = append(findings, Finding{
			Level:  doctor.Warning,
			Cause:  "a project has too many databases and protected files to keep them all",
			Detail: fmt.Sprintf("%s has more than %d", project, snapshots.MaxFiles),
			Fix:    "narrow protect in its policy, or list folders of test data as rebuildable",
		})
	}
	return findings
}
