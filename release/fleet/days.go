package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"guard/guard"
	"guard/release/fleet/internal/api"
)

// countByDay reduces log entries to counts, the oldest day first. It leaves out days on which nothing happened.
func countByDay(entries []guard.LogEntry) []api.Day {
	byDate := map[string]api.Day{}
	for _, entry := range entries {
		date := entry.Time.UTC().Format(time.DateOnly)
		day := byDate[date]
		day.Date = date
		switch entry.Kind {
		case "stop":
			day.Stops++
		case "override":
			day.Overrides++
		case "undo":
			day.Undos++
		default:
			continue
		}
		byDate[date] = day
	}
	// The list is never nil, which would mean that the machine can't count.
	days := slices.AppendSeq([]api.Day{}, maps.Values(byDate))
	slices.SortFunc(days, func(a, b api.Day) int { return cmp.Compare(a.Date, b.Date) })
	return days[max(0, len(days)-api.MaxDays):]
}

// lastHookFailure returns zero if there is none. It skips entries from a clock that was ahead.
func lastHookFailure(entries []guard.LogEntry, now time.Time) (last time.Time) {
	for _, entry := range entries {
		if entry.Error != "" && entry.Time.After(last) && !entry.Time.After(now) {
			last = entry.Time.UTC()
		}
	}
	return last
}
