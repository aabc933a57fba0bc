package installer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"guard/installer/internal/doctor"
)

// subjectWith returns a profile that has been used in some folders, and that inspect examines.
func subjectWith(dirs []string, inspect func(context.Context, *doctor.Inspection)) []doctor.Subject {
	checks := doctor.Checks{Inspect: inspect, Projects: func(doctor.Subject) []string { return dirs }}
	return []doctor.Subject{doctor.Subject{Checks: checks}.WithEmptyCache()}
}

func TestTheOldestProjectsAreLeftOutWithAWarning(t *testing.T) {
	changed := func(ago time.Duration) string {
		dir, when := t.TempDir(), time.Now().Add(-ago)
		err := os.Chtimes(dir, when, when)
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	future, old, recent := changed(-70*24*time.Hour), changed(48*time.Hour), changed(time.Hour)
	talkedIn := changed(72 * time.Hour)
	subjects := subjectWith([]string{future, old, filepath.Join(old, "gone"), recent, talkedIn, old}, nil)
	subjects[0].Checks.LastUsed = func(_ doctor.Subject, dir string) time.Time {
		return map[string]time.Time{talkedIn: time.Now()}[dir]
	}
	dirs, warning := recentProjects(t.Context(), subjects, "", 4)
	if !slices.Equal(dirs, []string{talkedIn, recent, old, future}) || warning != nil {
		t.Errorf("got %v, %v", dirs, warning)
	}
	dirs, warning = recentProjects(t.Context(), subjects, "", 2)
	const want = "only the 2 most recent of 4 other projects were checked"
	if !slices.Equal(dirs, []string{talkedIn, recent}) || len(warning) != 1 || warning[0].Cause != want {
		t.Errorf("got %v, %v", dirs, warning)
	}
}

func TestAnInterruptionEndsTheCheckOfProjects(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var last string
	subjects := subjectWith(nil, func(_ context.Context, in *doctor.Inspection) {
		last = in.Subject.Cwd
		if last == "second" {
			interrupt()
		}
	})
	checkProjects(ctx, subjects, []string{"first", "second", "third"})
	if last != "second" {
		t.Errorf("it went on to %q", last)
	}
}
