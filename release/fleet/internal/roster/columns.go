package roster

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// The headings of the columns that hold names, the surest first.
var (
	machineHeadings = []string{
		"machine", "machines", "machinename", "hostname", "hostnames", "host", "hosts", "computername", "devicename",
		"computer", "computers", "workstation", "workstations", "laptop", "laptops", "device", "devices", "pcname",
		"dnshostname", "fqdn", "laptopname", "workstationname", "rechnername", "rechner", "ホスト名", "端末名",
	}
	userHeadings = []string{
		"username", "usernames", "login", "logins", "loginname", "user", "users", "samaccountname", "userlogin",
		"benutzername", "ユーザー名",
		"email", "emails", "emailaddress", "emailaddresses", "workemail", "mail", "userprincipalname", "upn",
		"useremail", "メールアドレス",
	}
	// An account may be a customer or a department, so any column of mail addresses comes before it.
	accountHeadings = []string{"account"}
	// dottedHeadings are those of Okta's export. Any other cell with a dot is a host or a login.
	dottedHeadings = []string{"user.login", "user.email"}
	// These often head something else, such as an inventory number or a full name. So they count only
	// when no surer heading is there, and their cells look like names.
	assetHeadings = []string{"assetname", "asset", "assets"}
	ownerHeadings = []string{"owner", "owners", "assignedto", "assignee", "primaryuser", "employee", "person", "name"}
)

// searchedColumns bounds the search for mail addresses, which reads every row for each column.
const searchedColumns = 100

// table is a list's rows, with what its columns mean.
type table struct {
	// heading has no cells if the list has no headings.
	heading row
	rows    []row
	// machine and user are the columns of those names, or -1.
	machine, user int
	// spareUsers are further columns that name the person, for a row whose user cell is empty.
	spareUsers []int
	// mixed is set when no heading says what the machine column holds: it may have logins and mail addresses too.
	mixed bool
	// sharedDomains follow the @ of several different names in a mixed column.
	sharedDomains map[string]bool
}

// findColumns takes off the headings, and the titles above them.
func findColumns(rows []row) table {
	for n, row := range rows[:min(len(rows), 10)] {
		// Lists that were pasted one below the other repeat their headings.
		list := headedBy(row, slices.DeleteFunc(slices.Clone(rows[n+1:]), row.equals))
		column := max(list.machine, list.user)
		if column >= 0 && (isOwnHeading(row) || isHeading(rows, n, column)) {
			return list.withAddresses()
		}
		filled := row.filled()
		if len(filled) > 1 && !isNoName(filled[0]) {
			break
		}
	}
	list := table{rows: rows, machine: math.MaxInt, user: -1, mixed: true}
	for _, row := range rows {
		list.machine = min(list.machine, slices.Index(row.cells, row.filled()[0]))
	}
	if list.numbersRows(list.machine) && list.mostly(list.machine+1, isName) {
		list.machine++
	}
	return list.withAddresses()
}

// headedBy picks the columns on the assumption that a row holds the headings.
func headedBy(heading row, rows []row) table {
	t := table{heading: heading, rows: rows}
	t.machine, t.user = headed(heading, machineHeadings), -1
	people := t.peopleColumns()
	if len(people) > 0 {
		t.user, t.spareUsers = people[0], people[1:]
	}
	asset, owner := headed(heading, assetHeadings), headed(heading, ownerHeadings)
	if t.machine < 0 && t.user < 0 && t.mostly(asset, isName) {
		t.machine = asset
	}
	switch {
	case t.user >= 0:
	case t.machine < 0:
		t.machine, t.mixed = owner, true
	case t.mostly(owner, isName):
		t.user = owner
	}
	return t
}

// numbersRows is true for a column that counts up from 1. Other numbers may be logins.
func (t table) numbersRows(column int) bool {
	for n, row := range t.rows {
		if strings.TrimSuffix(row.cell(column), ".") != strconv.Itoa(n+1) {
			return false
		}
	}
	return len(t.rows) > 0
}

// isHostLike is true for mail-1 and mail.example.com, which are no headings.
func isHostLike(cell string) bool { return !isNoName(cell) && strings.ContainsAny(cell, ".0123456789") }

func mayBeAddress(cell string) bool { return mailDomain(bareName(cell)) != "" }

// mostly reports whether more than half of a column's values pass a test.
func (t table) mostly(column int, passes func(cell string) bool) bool {
	lead := 0
	for _, row := range t.rows {
		switch cell := row.cell(column); {
		case isPlaceholder(cell):
		case passes(cell):
			lead++
		default:
			lead--
		}
	}
	return lead > 0
}

// withAddresses finds the mail addresses that no heading announces.
func (t table) withAddresses() table {
	if t.user < 0 {
		t.user = t.addressColumn(func(column int) bool { return column != t.machine })
	}
	if !t.mixed {
		return t
	}
	// The people's own names come first, and their addresses after them.
	if t.user >= 0 && (t.mostly(t.machine, holdsNoName) || t.hasFirstOrLastNames(t.machine)) {
		t.machine = -1
	}
	t.sharedDomains = map[string]bool{}
	lastName := map[string]string{}
	for _, row := range t.rows {
		name := strings.ToLower(bareName(row.cell(t.machine)))
		domain := mailDomain(name)
		if domain != "" && lastName[domain] != "" && lastName[domain] != name {
			t.sharedDomains[domain] = true
		}
		lastName[domain] = name
	}
	return t
}

// isAddress tells ann@example.com from ann@laptop.example.com, which is a login on a host.
func (t table) isAddress(name string) bool {
	domain := mailDomain(name)
	return isOrganisation(domain) || t.sharedDomains[domain]
}

// isHeading tells a heading from a title, from a machine that is called "laptop",
// and from a column that says which ones are laptops.
func isHeading(rows []row, n, column int) bool {
	heading := rows[n]
	if len(heading.filled()) == 1 {
		isTitle := n+1 < len(rows) && hasNameHeading(rows[n+1]) &&
			(len(rows[n+1].filled()) > 1 || isNoName(heading.filled()[0]))
		return !isTitle && !slices.ContainsFunc(rows[:n], func(above row) bool { return !isNoName(above.filled()[0]) })
	}
	return !slices.ContainsFunc(
		rows[n+1:],
		func(below row) bool { return below.cell(column) == heading.cell(column) && !below.equals(heading) },
	)
}

func hasNameHeading(r row) bool {
	return headed(r, slices.Concat(machineHeadings, userHeadings, accountHeadings, assetHeadings)) >= 0
}

// headed returns the column that has the first of the headings, or -1.
func headed(r row, headings []string) int { return append(allHeaded(r, headings), -1)[0] }

// allHeaded returns the columns that have one of the headings, in the headings' order.
func allHeaded(r row, headings []string) (columns []int) {
	cells := make([]string, len(r.cells))
	for n, cell := range r.cells {
		// host.name is a host, and no heading.
		if !strings.ContainsAny(cell, "@.") || slices.Contains(dottedHeadings, cell) {
			cells[n] = letters(cell)
		}
	}
	for _, heading := range headings {
		column := slices.Index(cells, heading)
		if column >= 0 {
			columns = append(columns, column)
		}
	}
	return columns
}
