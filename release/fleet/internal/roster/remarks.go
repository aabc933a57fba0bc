package roster

import (
	"fmt"
	"strconv"
	"strings"
)

// remarks says how a list was read, so that a wrong guess shows at once.
func (t table) remarks(listings []listing, shared, repeated []int) (remarks []string) {
	type source struct {
		column int
		kind   string
	}
	var sources []source
	counts := map[source]int{}
	var misplaced []int
	for _, listed := range listings {
		from := source{listed.column, t.kind(listed)}
		if counts[from] == 0 {
			sources = append(sources, from)
		}
		counts[from]++
		if listed.person == "" && listed.entry.Machine != "" && t.isAddress(listed.entry.Name()) {
			misplaced = append(misplaced, listed.line)
		}
	}
	for _, from := range sources {
		remarks = append(remarks, fmt.Sprintf("Took %s from %s in %s.",
			from.kind, t.columnName(from.column), rowCount(counts[from])))
	}
	add := func(lines []int, remark string) {
		if len(lines) > 0 {
			remarks = append(remarks, lineList(lines)+": "+remark)
		}
	}
	add(shared, "several people have the same machine, so each is expected there, "+
		"with the login from "+t.columnName(t.user)+".")
	add(repeated, "an earlier row has the same name, so they count as one, with the notes of both. "+
		"To expect several people on one machine, write login@machine for each.")
	add(misplaced, `this was read as a login on a host. If it is a mail address, put it in a column headed "user".`)
	for _, column := range allHeaded(t.heading, machineHeadings) {
		if column != t.machine && t.hasNames(column) {
			remarks = append(remarks, "Kept "+t.columnName(column)+" as a note. "+
				"If it names further machines, give each a row of its own.")
		}
	}
	return remarks
}

func (t table) kind(listed listing) string {
	switch entry := listed.entry; {
	case entry.Machine == "" && strings.Contains(entry.User, "@"):
		return "a mail address"
	case entry.Machine == "":
		return "a login"
	case t.mixed:
		return "a machine or a login"
	}
	return "a machine"
}

func (t table) columnName(column int) string {
	heading := t.heading.cell(column)
	if heading == "" {
		return fmt.Sprint("column ", column+1)
	}
	return fmt.Sprintf("the column %.60q", heading)
}

func rowCount(count int) string {
	if count == 1 {
		return "1 row"
	}
	return fmt.Sprint(count, " rows")
}

func lineList(lines []int) string {
	const mostNamed = 10
	if len(lines) == 1 {
		return fmt.Sprint("Line ", lines[0])
	}
	var numbers []string
	for _, line := range lines[:min(len(lines), mostNamed)] {
		numbers = append(numbers, strconv.Itoa(line))
	}
	if len(lines) > mostNamed {
		return fmt.Sprintf("Lines %s and %d more", strings.Join(numbers, ", "), len(lines)-mostNamed)
	}
	return "Lines " + strings.Join(numbers, ", ")
}
