package roster

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard/release/fleet/internal/api"
)

// kind is what a column holds. A row's name is taken from the first kind that it has.
type kind int

const (
	machineKind kind = iota
	loginKind
	mailKind
	otherKind
)

// kindOf reads a heading.
func kindOf(heading string) kind {
	// host.name and mail-1 are hosts.
	if strings.ContainsAny(heading, "@.0123456789") {
		return otherKind
	}
	heading, _, _ = strings.Cut(heading, "[")
	word := strings.TrimSuffix(letters(heading), "s")
	switch word {
	case "machine", "machinename", "host", "hostname", "dnshostname", "computer", "computername", "devicename":
		return machineKind
	case "user", "username", "login", "loginname", "samaccountname":
		return loginKind
	case "mail", "email", "mailaddres", "emailaddres", "workemail", "primaryemail", "useremail", "userprincipalname":
		return mailKind
	}
	return otherKind
}

// isHeading is also true of one such as "Manager email", which picks no column: the address may be someone else's.
func isHeading(cell string) bool {
	return kindOf(cell) != otherKind || strings.HasSuffix(letters(cell), "email") && !strings.Contains(cell, ".")
}

// columns say where a list's names are.
type columns struct {
	// heading has no cells if the list has none.
	heading row
	// of has the column of each kind, or -1.
	of [otherKind]int
}

// findColumns takes the headings, and the titles above them, off the rows.
func findColumns(rows []row) (columns, []row, error) {
	found := columns{of: [otherKind]int{-1, -1, -1}}
	for n, row := range rows {
		// A title has one cell. If that is a name and the next row has one cell too, this is a list of names.
		isTitle := len(filled(row.cells)) == 1 && n+1 < len(rows) && !isAddress(bareName(filled(row.cells)[0])) &&
			(len(filled(rows[n+1].cells)) > 1 || !isName(filled(row.cells)[0]))
		if isTitle && (!row.isHeading() || rows[n+1].isHeading()) {
			continue
		}
		if !row.isHeading() {
			break
		}
		found.heading = row
		for column, cell := range row.cells {
			kind := kindOf(cell)
			if kind == otherKind {
				continue
			}
			if found.of[kind] >= 0 {
				return found, nil, fmt.Errorf("line %d: the names could be under %.60q or under %.60q; "+
					"rename or remove the column that does not count", row.line, row.cell(found.of[kind]), cell)
			}
			found.of[kind] = column
		}
		// Lists that were pasted one below the other repeat their headings.
		return found, slices.DeleteFunc(rows[n+1:], row.equals), nil
	}
	return found, rows, nil
}

func (r row) isHeading() bool {
	return slices.ContainsFunc(r.cells, isHeading) && r.countAts() == 0
}

const headingAdvice = `head the column of names "machine", "user" or "email"`

// read returns a row's entry, or all of them if the row is a list of recipients.
func (c columns) read(r row) ([]listing, error) {
	if c.heading.cells == nil && r.countAts() == len(filled(r.cells)) {
		return c.takeAll(r)
	}
	column, err := c.nameColumn(r)
	if err != nil {
		return nil, err
	}
	listed, err := c.take(r, column)
	if err != nil {
		return nil, err
	}
	others := slices.Clone(r.cells)
	others[column] = ""
	if listed.User == "" {
		person, _ := c.personColumn(r) // The machine is the entry, so it does not matter whose it is.
		if person >= 0 && person != column {
			listed.person = bareName(r.cell(person))
		}
		// This is how Format writes a login on a host that would look like a mail address.
		if c.isOwn() && listed.person != "" && person == c.of[loginKind] && !isAddress(listed.person) {
			listed.User, listed.person, others[person] = listed.person, "", ""
		}
	}
	listed.Note = oneLine(strings.Join(filled(others), ", "))
	return []listing{listed}, nil
}

func (c columns) takeAll(r row) (listings []listing, err error) {
	for column, cell := range r.cells {
		if cell == "" {
			continue
		}
		listed, err := c.take(r, column)
		if err != nil {
			return nil, err
		}
		listings = append(listings, listed)
	}
	return listings, nil
}

// nameColumn finds the cell that names a row's machine, or else its person.
func (c columns) nameColumn(r row) (int, error) {
	if c.isFilled(r.cell(c.of[machineKind])) {
		return c.of[machineKind], nil
	}
	column, err := c.personColumn(r)
	switch {
	case err != nil || column >= 0:
		return column, err
	case c.isFilled(r.cell(c.of[loginKind])):
		return c.of[loginKind], nil
	case c.heading.cells != nil:
		return -1, errors.New("it names no machine or login; fill that in, or remove the row")
	}
	first := slices.IndexFunc(r.cells, func(cell string) bool { return cell != "" })
	if isName(r.cell(first)) && slices.ContainsFunc(r.cells[first+1:], isName) {
		return -1, errors.New("it has several names; put each on a line of its own, or " + headingAdvice)
	}
	return first, nil
}

// personColumn finds a login or a mail address under its heading, or else an address in any column. It may be -1.
func (c columns) personColumn(r row) (int, error) {
	for _, column := range c.of[loginKind:] {
		if c.isFilled(r.cell(column)) && isName(bareName(r.cell(column))) {
			return column, nil
		}
	}
	column := slices.IndexFunc(r.cells, func(cell string) bool { return isAddress(bareName(cell)) })
	switch {
	case column >= 0 && r.countAts() > 1:
		return -1, errors.New("it has several addresses; put each on a line of its own, or " + headingAdvice)
	case column >= 0 && c.of[mailKind] >= 0:
		return -1, fmt.Errorf("it has no address under %.60q, and the one under %.60q may be someone else's; "+
			"fill that in, or remove the row", c.heading.cell(c.of[mailKind]), c.heading.cell(column))
	}
	return column, nil
}

// take makes an entry of one cell.
func (c columns) take(r row, column int) (listing, error) {
	name := bareName(r.cell(column))
	listed := listing{Entry: Entry{Identity: ParseName(name)}, line: r.line, source: "a machine or a login"}
	switch {
	case !isName(name) || !c.isFilled(name):
		return listed, fmt.Errorf("%.60q is not the name of a machine or a login; "+
			"give a host name, a login or a mail address, or %s", name, headingAdvice)
	case isAddress(name):
		listed.source = "a mail address"
	case column == c.of[machineKind]:
		listed.source = "a machine"
	case slices.Contains(c.of[:], column):
		listed.Identity, listed.source = api.Identity{User: name}, "a login"
	}
	if heading := c.heading.cell(column); heading != "" {
		listed.source += fmt.Sprintf(" from the column %.60q", heading)
	}
	return listed, nil
}

// isFilled is false for N/A and the like, except in Format's text, which has to keep whatever is stored.
func (c columns) isFilled(cell string) bool { return cell != "" && (c.isOwn() || !isPlaceholder(cell)) }

func (c columns) isOwn() bool {
	return slices.Equal(c.heading.cells, machinesFirst) || slices.Equal(c.heading.cells, usersFirst)
}
