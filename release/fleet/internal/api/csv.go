package api

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"
)

// newSheet starts with a byte order mark, without which Excel does not read UTF-8.
func newSheet(out io.Writer, headings ...string) *csv.Writer {
	_, _ = io.WriteString(out, "\ufeff") // The rows fail in the same way.
	sheet := csv.NewWriter(out)
	sheet.UseCRLF = true
	_ = sheet.Write(headings)
	return sheet
}

// asText keeps a spreadsheet from running a machine's text as a formula.
// In some countries a spreadsheet splits at semicolons, so what follows one can start a cell too.
func asText(text string) string {
	parts := strings.Split(Inert(text, ""), ";")
	for n, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@") == 0 {
			parts[n] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}

// WriteEventsCSV writes the events page by page.
func WriteEventsCSV(out io.Writer, pages Pager) error {
	sheet := newSheet(out, "time_utc", "machine", "user", "machine_id", "kind", "rule", "details")
	err := pages.Each(func(event HistoryEvent) error {
		return sheet.Write([]string{
			event.Time.UTC().Format(time.DateTime), asText(event.Machine), asText(event.User), event.MachineID,
			string(event.Kind), asText(event.Rule), asText(event.Details()),
		})
	})
	if err != nil {
		return err
	}
	sheet.Flush()
	return sheet.Error()
}

// WriteCSV writes a row for each machine, and then for each name that was never seen.
func (a Audit) WriteCSV(out io.Writer) error {
	sheet := newSheet(out, "machine", "user", "machine_id", "removed",
		"protected_seconds", "outdated_seconds", "silent_seconds", "unprotected_seconds",
		"stops", "asks", "overrides", "gaps", "unguarded_calls", "missed_stops", "latest_coverage",
		"never_seen", "since_utc", "until_utc")
	write := func(line AuditLine, isNeverSeen bool) {
		row := []string{asText(line.Machine), asText(line.User), line.ID, strconv.FormatBool(line.Removed)}
		for _, state := range []State{Protected, Outdated, Silent, Unprotected} {
			row = append(row, strconv.FormatInt(line.Seconds[state], 10))
		}
		counts := []int{line.Stops, line.Asks, line.Overrides, line.Gaps, line.Unguarded, line.MissedStops}
		for _, count := range counts {
			row = append(row, strconv.Itoa(count))
		}
		row = append(row, line.Coverage.String(), strconv.FormatBool(isNeverSeen),
			a.Since.UTC().Format(time.DateTime), a.Until.UTC().Format(time.DateTime))
		_ = sheet.Write(row) // Error has it.
	}
	for _, line := range a.Machines {
		write(line, false)
	}
	for _, name := range a.NeverSeen {
		write(AuditLine{Identity: name}, true)
	}
	sheet.Flush()
	return sheet.Error()
}
