package roster

import (
	"encoding/csv"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
)

var (
	machinesFirst = []string{"machine", "user", "note"}
	usersFirst    = []string{"user", "machine", "note"}
)

// isOwnHeading is true for the headings that Format writes, which are never mistaken for a row.
func isOwnHeading(r row) bool {
	return slices.Equal(r.cells, machinesFirst) || slices.Equal(r.cells, usersFirst)
}

// Format writes a roster as text that Parse reads back as the same roster.
// The commoner kind of name comes first, because a name that is typed on a new line lands in the first column.
func Format(entries []Entry) string {
	if len(entries) == 0 {
		return ""
	}
	users := 0
	for _, entry := range entries {
		if entry.Machine == "" {
			users++
		}
	}
	heading := machinesFirst
	if 2*users > len(entries) {
		heading = usersFirst
	}
	rows := [][]string{heading}
	for _, entry := range entries {
		column := slices.Index(heading, "machine")
		if entry.Machine == "" {
			column = slices.Index(heading, "user")
		}
		cells := []string{"", "", oneLine(entry.Note)}
		cells[column] = entry.Name()
		rows = append(rows, cells)
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	writer.Comma = '\t'
	_ = writer.WriteAll(rows) // A Builder never fails.
	return text.String()
}

// Revision differs between rosters that differ. It needs no storing, so it holds across a restart.
func Revision(entries []Entry) string { return api.Hash(Format(entries)) }

// Missing returns the names in a roster that another one lacks.
func Missing(entries, other []Entry) (names []string) {
	known := make(map[string]bool, len(other))
	for _, entry := range other {
		known[strings.ToLower(entry.Name())] = true
	}
	for _, entry := range entries {
		if !known[strings.ToLower(entry.Name())] {
			names = append(names, entry.Name())
		}
	}
	return names
}
