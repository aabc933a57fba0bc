package registry

import (
	"time"

	"guard/release/fleet/internal/api"
)

const day = 24 * time.Hour

// dayCount is an api.Day in a third of the space. Memory holds up to 30 for each machine.
type dayCount struct {
	// Day counts from 1970, by the server's clock.
	Day       int32 `json:"day"`
	Stops     int32 `json:"stops,omitempty"`
	Overrides int32 `json:"overrides,omitempty"`
	Undos     int32 `json:"undos,omitempty"`
}

const secondsPerDay = int64(day / time.Second)

func dayNumber(moment time.Time) int64 { return moment.Unix() / secondsPerDay }

// dayCounts returns nil for a report without daily counts, which is not the same as one in which nothing happened.
func dayCounts(report api.Report, received time.Time) []dayCount {
	if report.Days == nil {
		return nil
	}
	// The machine's calendar may be wrong by days.
	var daysBehind int64
	if !report.Time.IsZero() {
		daysBehind = int64(received.Sub(report.Time).Round(day) / day)
	}
	counts := make([]dayCount, 0, len(report.Days))
	for _, reported := range report.Days {
		date, _ := time.Parse(time.DateOnly, reported.Date) // The report was checked.
		counts = append(counts, dayCount{
			Day:       int32(dayNumber(date) + daysBehind),
			Stops:     int32(reported.Stops),
			Overrides: int32(reported.Overrides),
			Undos:     int32(reported.Undos),
		})
	}
	return counts
}

func (at conditions) activity(machines []*record) api.Activity {
	activity := api.Activity{Days: make([]api.Day, api.CountedDays)}
	start := at.now.AddDate(0, 0, 1-api.CountedDays)
	for n := range activity.Days {
		activity.Days[n].Date = start.AddDate(0, 0, n).Format(time.DateOnly)
	}
	firstDay := dayNumber(start)
	for _, machine := range machines {
		if machine.Latest.Days == nil {
			activity.Missing++
			continue
		}
		activity.Machines++
		for _, count := range machine.Latest.Days {
			position := int64(count.Day) - firstDay
			if position < 0 || position >= api.CountedDays {
				continue
			}
			sum := &activity.Days[position]
			sum.Stops += int(count.Stops)
			sum.Overrides += int(count.Overrides)
			sum.Undos += int(count.Undos)
		}
	}
	return activity
}
