// Package roster reads the list of who should be in the fleet, as typed or as pasted from a spreadsheet.
package roster

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"guard/release/fleet/internal/api"
)

// MaxSize leaves room for 50,000 rows with a few columns.
const MaxSize = 4 << 20

// The headings of the columns that hold names, the surest first.
var (
	machineHeadings = []string{
		"machine", "machines", "machinename", "hostname", "hostnames", "host", "hosts", "computername", "devicename",
		"computer", "computers", "workstation", "workstations", "laptop", "laptops", "device", "devices",
	}
	userHeadings = []string{
		"username", "usernames", "login", "logins", "user", "users", "account",
		"email", "emails", "emailaddress", "mail",
	}
)

// Entry is a machine, a user, or one on the other.
// A name from a column without a heading may be either, and is in Machine.
type Entry struct {
	api.Identity
	Note string `json:"note,omitempty"`
}

type row struct {
	line  int
	cells []string
}

func (r row) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func (r row) equals(other row) bool { return slices.Equal(r.cells, other.cells) }

func (r row) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(cell string) bool { return cell == "" })
}

// Parse reads one entry a row. It takes the column headed machine, or else user, or else the first one.
func Parse(content []byte) ([]Entry, error) {
	rows, err := readRows(content)
	if err != nil {
		return nil, err
	}
	// The other names would become a note, and nobody would miss those machines.
	if len(rows) == 1 && len(rows[0].filled()) > 1 && !slices.ContainsFunc(rows[0].filled(), isNoName) &&
		!hasNameHeading(rows[0]) {
		return nil, fmt.Errorf(
			`line %d: it has several names; `+
				`put each on a line of its own, or head the column of names "machine" or "user"`,
			rows[0].line,
		)
	}
	rows, machineColumn, userColumn := findColumns(rows)
	entries, known := []Entry{}, map[string]bool{}
	for _, row := range rows {
		entry, column := Entry{Identity: api.Identity{Machine: row.cell(machineColumn)}}, machineColumn
		if entry.Machine == "" {
			entry.User, column = row.cell(userColumn), userColumn
		} else {
			entry.Identity = api.ParseName(entry.Machine)
		}
		// Windows puts the domain first, and a machine reports without it.
		for _, name := range []*string{&entry.User, &entry.Machine} {
			*name = (*name)[strings.LastIndex(*name, `\`)+1:]
		}
		if name := entry.Name(); name == "" {
			return nil, fmt.Errorf("line %d: it names no machine or login; fill that in, or remove the row", row.line)
		} else if isNoName(name) {
			return nil, fmt.Errorf(
				`line %d: %.60q is not the name of a machine or a login; `+
					`put those in the first column, or head their column "machine" or "user"`,
				row.line,
				name,
			)
		}
		row.cells[column] = ""
		entry.Note = strings.Join(strings.Fields(strings.Join(row.filled(), ", ")), " ")
		if key := strings.ToLower(entry.Name()); !known[key] {
			entries, known[key] = append(entries, entry), true
		}
	}
	return entries, nil
}

func isNoName(cell string) bool {
	return len(cell) > 255 || strings.ContainsAny(cell, `,;"|`) || strings.ContainsFunc(cell, unicode.IsSpace) ||
		strings.ContainsFunc(cell, unicode.IsControl)
}

// visible drops the marks that come along with text from chats, web pages and joined files.
func visible(char rune) rune {
	if unicode.Is(unicode.Cf, char) {
		return -1
	}
	return char
}

func readRows(content []byte) (rows []row, err error) {
	text, _, err := transform.String(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), string(content))
	if err != nil || strings.ContainsAny(text, "\x00\uFFFD") {
		return nil, errors.New(`it is not UTF-8 text; paste the cells, or save the sheet as "CSV UTF-8"`)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.Map(visible, text)) + "\n\n"
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord, reader.Comma, reader.LazyQuotes = -1, separator(text), true
	reader.TrimLeadingSpace = reader.Comma != '\t'
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		// Such a quote takes in the rest of the text, with its last line break.
		if strings.HasSuffix(cells[len(cells)-1], "\n\n") && reader.InputOffset() == int64(len(text)) {
			return nil, fmt.Errorf("line %d: a quote is never closed; remove it", line)
		}
		for n, cell := range cells {
			cells[n] = strings.TrimSpace(cell)
		}
		if next := (row{line, cells}); len(next.filled()) > 0 && !strings.HasPrefix(cells[0], "# ") &&
			!strings.HasPrefix(cells[0], "sep=") {
			rows = append(rows, next)
		}
	}
}

// separator is the one that the most lines have.
func separator(text string) rune {
	best, most := ',', 0
	for _, candidate := range "\t;," {
		lines := 0
		for line := range strings.Lines(text) {
			if strings.ContainsRune(line, candidate) {
				lines++
			}
		}
		if lines > most {
			best, most = candidate, lines
		}
	}
	return best
}

// findColumns takes off the headings, and the titles above them.
func findColumns(rows []row) (data []row, machine, user int) {
	for n, row := range rows[:min(len(rows), 10)] {
		machine, user = headed(row, machineHeadings), headed(row, userHeadings)
		if machine < 0 && user < 0 {
			machine = headed(row, []string{"name"})
		}
		if column := max(machine, user); column >= 0 && isHeading(rows, n, column) {
			// Lists that were pasted one below the other repeat their headings.
			return slices.DeleteFunc(rows[n+1:], row.equals), machine, user
		}
		if filled := row.filled(); len(filled) > 1 && !isNoName(filled[0]) {
			break
		}
	}
	first := math.MaxInt
	for _, row := range rows {
		first = min(first, slices.Index(row.cells, row.filled()[0]))
	}
	return rows, first, -1
}

// isHeading tells a heading from a title, from a machine that is called "laptop",
// and from a column that says which ones are laptops.
func isHeading(rows []row, n, column int) bool {
	heading := rows[n]
	if len(heading.filled()) == 1 {
		isTitle := n+1 < len(rows) && len(rows[n+1].filled()) > 1 && hasNameHeading(rows[n+1])
		return !isTitle && !slices.ContainsFunc(rows[:n], func(above row) bool { return !isNoName(above.filled()[0]) })
	}
	return !slices.ContainsFunc(
		rows[n+1:],
		func(below row) bool { return below.cell(column) == heading.cell(column) && !below.equals(heading) },
	)
}

func hasNameHeading(r row) bool {
	return headed(r, machineHeadings) >= 0 || headed(r, userHeadings) >= 0
}

// headed returns the column that has one of the headings, or -1.
func headed(r row, headings []string) int {
	joined := strings.NewReplacer(" ", "", "_", "", "-", "")
	for _, heading := range headings {
		column := slices.IndexFunc(
			r.cells,
			func(cell string) bool { return strings.EqualFold(joined.Replace(cell), heading) },
		)
		if column >= 0 {
			return column
		}
	}
	return -1
}
