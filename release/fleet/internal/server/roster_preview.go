package server

import (
	"cmp"
	"slices"

	"guard/release/fleet/internal/api"
	"guard/release/fleet/internal/roster"
)

// maxPreviewRows keeps the page small. The rows that match no machine come first, since a typo is among those.
const maxPreviewRows = 1000

// rosterPreview is how a list was understood, before it is saved.
type rosterPreview struct {
	Changes string
	Remarks []string
	Rows    []previewRow
	// More counts the rows that are left out.
	More int
}

type previewRow struct {
	roster.Entry
	// Machines are the enrolled ones that the row stands for.
	Machines []string
}

func (s *server) previewRoster(reading roster.Reading) *rosterPreview {
	rows := make([]previewRow, len(reading.Entries))
	for n, entry := range reading.Entries {
		rows[n].Entry = entry
	}
	index := roster.NewIndex(reading.Entries)
	isOnlyExpected := func(machine api.Machine) bool { return machine.ID == "" }
	for _, machine := range slices.DeleteFunc(s.Registry.Machines.Status().Machines, isOnlyExpected) {
		for _, n := range slices.Compact(index.SatisfiedBy(machine.Identity)) {
			rows[n].Machines = append(rows[n].Machines, machine.Name())
		}
	}
	slices.SortStableFunc(rows, func(a, b previewRow) int {
		return cmp.Compare(min(len(a.Machines), 1), min(len(b.Machines), 1))
	})
	shown := min(len(rows), maxPreviewRows)
	return &rosterPreview{
		Changes: changes(s.Registry.Roster.Entries(), reading.Entries),
		Remarks: reading.Remarks,
		Rows:    rows[:shown],
		More:    len(rows) - shown,
	}
}

// MachineList names the first few.
func (r previewRow) MachineList() string { return nameList(r.Machines) }
