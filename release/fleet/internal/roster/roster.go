// Package roster reads the list of who should be in the fleet, as typed or as pasted from a spreadsheet.
package roster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
)

// MaxSize leaves room for 50,000 rows with a few columns.
const MaxSize = 4 << 20

// Entry is a machine, a user, or one on the other.
// A name from a column without a heading may be either, and is in Machine.
type Entry struct {
	api.Identity
	Note string `json:"note,omitempty"`
}

// Reading is what Parse made of a list.
type Reading struct {
	Entries []Entry
	// Remarks tell the list's author which columns were taken, and which rows to check.
	Remarks []string
}

// listing is one row's entry, before the rows with the same name are joined.
type listing struct {
	entry Entry
	line  int
	// column is the one that the name came from.
	column int
	// person is the login or mail address beside a machine's name.
	person string
}

// Parse reads one entry a row: the row's machine, or else its user.
func Parse(content []byte) (Reading, error) {
	rows, err := readRows(content)
	if err != nil {
		return Reading{}, err
	}
	rows, crowded := oneNamePerRow(rows)
	// The other names would become a note, and nobody would miss those machines.
	if len(rows) == 1 && len(rows[0].filled()) > 1 && !slices.ContainsFunc(rows[0].filled(), holdsNoName) &&
		!hasNameHeading(rows[0]) {
		return Reading{}, fmt.Errorf(
			`line %d: it has several names; `+
				`put each on a line of its own, or head the column of names "machine" or "user"`,
			rows[0].line,
		)
	}
	list := findColumns(rows)
	listings := make([]listing, len(list.rows))
	for n, row := range list.rows {
		listings[n] = list.read(row)
	}
	shared := separateSharers(listings)
	for n, listed := range listings {
		err = list.check(list.rows[n], listed)
		if err != nil {
			return Reading{}, err
		}
	}
	entries, repeated := joinRepeats(listings)
	remarks := list.remarks(listings, shared, repeated)
	if len(crowded) > 0 {
		remarks = []string{fmt.Sprintf("%s: took every name on the line. If only one of them counts, "+
			`head its column "machine" or "user".`, lineList(crowded))}
	}
	return Reading{Entries: entries, Remarks: remarks}, nil
}

func (t table) read(r row) listing {
	listed := listing{line: r.line, column: t.machine}
	userColumn := t.userColumn(r)
	machine, user := bareName(r.cell(t.machine)), withoutDomain(bareName(r.cell(userColumn)))
	switch {
	case t.isBlank(machine) || isPlaceholder(machine) && user != "":
		listed.entry.User, listed.column = user, userColumn
	case (t.mixed || t.isTypedIn(r)) && t.isAddress(machine):
		listed.entry.User = withoutDomain(machine)
	default:
		name := api.ParseName(machine)
		listed.entry.User, listed.entry.Machine = withoutDomain(name.User), withoutDomain(name.Machine)
		if name.User == "" && isName(user) {
			listed.person = user
		}
	}
	var others []string
	for column, cell := range r.cells {
		if column != listed.column && cell != "" {
			others = append(others, cell)
		}
	}
	listed.entry.Note = oneLine(strings.Join(others, ", "))
	return listed
}

// isTypedIn is true for a line that was added to the page's own text. It has no tab, since a browser can't type one,
// so its name lands in the first column whatever its kind.
func (t table) isTypedIn(r row) bool { return isOwnHeading(t.heading) && len(r.cells) == 1 }

// isBlank is true for N/A and the like, except in the page's own text: the first release stored those as names.
func (t table) isBlank(cell string) bool {
	return cell == "" || isPlaceholder(cell) && !isOwnHeading(t.heading)
}

func (t table) check(r row, listed listing) error {
	name := listed.entry.Name()
	switch {
	case t.isBlank(name):
		return fmt.Errorf("line %d: it names no machine or login; fill that in, or remove the row", r.line)
	case !isNoName(name):
		return nil
	case t.heading.cell(listed.column) != "":
		return fmt.Errorf(
			"line %d: %.60q, in %s, is not the name of a machine or a login; "+
				"give a host name, a login or a mail address",
			r.line, name, t.columnName(listed.column),
		)
	}
	return fmt.Errorf(
		`line %d: %.60q is not the name of a machine or a login; `+
			`put those in the first column, or head their column "machine" or "user"`,
		r.line, name,
	)
}

// separateSharers turns a machine that is listed for several people into login@machine for each of them,
// since each account needs guard. It returns the lines that it changed.
func separateSharers(listings []listing) (lines []int) {
	firstPerson, isShared := map[string]string{}, map[string]bool{}
	for _, listed := range listings {
		if listed.person != "" {
			machine := strings.ToLower(listed.entry.Machine)
			firstPerson[machine] = cmp.Or(firstPerson[machine], listed.person)
			isShared[machine] = isShared[machine] || !strings.EqualFold(firstPerson[machine], listed.person)
		}
	}
	for n, listed := range listings {
		if listed.person != "" && isShared[strings.ToLower(listed.entry.Machine)] {
			listings[n].entry.User = loginOf(listed.person)
			lines = append(lines, listed.line)
		}
	}
	return lines
}

// joinRepeats makes one entry of the rows with the same name, with all their notes.
// It also returns the lines that repeat a name.
func joinRepeats(listings []listing) (entries []Entry, lines []int) {
	entries = []Entry{}
	notes := map[string][]string{}
	for _, listed := range listings {
		name := strings.ToLower(listed.entry.Name())
		if notes[name] == nil {
			entries = append(entries, listed.entry)
		} else {
			lines = append(lines, listed.line)
		}
		notes[name] = append(notes[name], listed.entry.Note)
	}
	for n, entry := range entries {
		own := slices.DeleteFunc(notes[strings.ToLower(entry.Name())], func(note string) bool { return note == "" })
		entries[n].Note = strings.Join(slices.Compact(own), "; ")
	}
	return entries, lines
}
