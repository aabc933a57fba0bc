package roster

import (
	"strings"
	"unicode"
)

// oneNamePerRow gives each cell a row of its own if the list is a run of names and no table, as the recipients
// of a mail are. Otherwise all but the first on each line would become a note. It also returns those lines.
func oneNamePerRow(rows []row) (spread []row, crowded []int) {
	kinds := map[string]bool{}
	for _, r := range rows {
		cells := r.filled()
		if len(cells) > 1 {
			crowded = append(crowded, r.line)
		}
		for _, cell := range cells {
			kinds[kindOfName(cell)] = true
			if len(kinds) > 1 || kinds[""] {
				return rows, nil
			}
			spread = append(spread, row{line: r.line, cells: []string{cell}})
		}
	}
	return spread, crowded
}

// kindOfName is the same for all mail addresses, and for hosts such as web-1 and web-2. For anything else it is "".
func kindOfName(cell string) string {
	name := bareName(cell)
	switch {
	case mailDomain(name) != "":
		return "@"
	case isNoName(name) || !strings.ContainsFunc(name, unicode.IsDigit):
		return ""
	}
	return strings.Join(strings.FieldsFunc(letters(name), unicode.IsDigit), "")
}
