package roster

import (
	"slices"
	"strings"
)

// peopleColumns returns the columns whose headings promise a login or a mail address, the surest first.
// One that holds something else, such as full names under "User", counts only if there is no other.
func (t table) peopleColumns() []int {
	columns := allHeaded(t.heading, userHeadings)
	mail := t.addressColumn(func(column int) bool {
		cell := t.heading.cell(column)
		return strings.Contains(letters(cell), "mail") && !strings.Contains(cell, "@") && !isHostLike(cell)
	})
	switch {
	case mail < 0:
		columns = append(columns, allHeaded(t.heading, accountHeadings)...)
	case !slices.ContainsFunc(columns, t.hasNames):
		columns = append(columns, mail)
	}
	withNames := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return !t.hasNames(column) })
	if len(withNames) == 0 {
		return columns
	}
	return withNames
}

func (t table) hasNames(column int) bool {
	return t.mostly(column, func(cell string) bool { return isName(bareName(cell)) })
}

// addressColumn returns the eligible column with the most different mail addresses, or -1.
// A column of managers has fewer, and would stand for only some of the people.
func (t table) addressColumn(isEligible func(column int) bool) int {
	width := len(t.heading.cells)
	if len(t.rows) > 0 {
		width = max(width, len(t.rows[0].cells))
	}
	best, most := -1, 0
	for column := range min(width, searchedColumns) {
		if !isEligible(column) || !t.mostly(column, mayBeAddress) {
			continue
		}
		addresses := map[string]bool{}
		for _, row := range t.rows {
			if mayBeAddress(row.cell(column)) {
				addresses[strings.ToLower(row.cell(column))] = true
			}
		}
		if len(addresses) > most {
			best, most = column, len(addresses)
		}
	}
	return best
}

// hasFirstOrLastNames is true when the cells beside ann.lee@example.com and the like are "Ann" or "Lee".
func (t table) hasFirstOrLastNames(column int) bool {
	count := 0
	for _, row := range t.rows {
		cell, person := row.cell(column), row.cell(t.user)
		isCapitalised := cell != strings.ToLower(cell) && cell != strings.ToUpper(cell)
		// The comma of "Lee, Ann <ann@example.com>" cuts the name in two.
		isCutOff := strings.Contains(person, " <") && !isHostLike(cell)
		if isCapitalised && (isCutOff || strings.Contains(letters(loginOf(person)), letters(cell))) {
			count++
		}
	}
	return 2*count > len(t.rows)
}

// userColumn returns the column that names the person in one row.
func (t table) userColumn(r row) int {
	for _, column := range append([]int{t.user}, t.spareUsers...) {
		if !t.isBlank(r.cell(column)) {
			return column
		}
	}
	return t.user
}
