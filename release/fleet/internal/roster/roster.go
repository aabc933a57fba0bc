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

// Entry is a machine, a user, or one on the other. A name from a column without a heading may be either, and is in Machine.
type Entry struct {
	api.Identity
	Note string `json:"note,omitempty"`
}

// Key is the same for names that mean the same. A machine's domain is left out, since laptops change it with the network.
func Key(identity api.Identity) string {
	if short, _, _ := strings.Cut(identity.Machine, "."); strings.ContainsFunc(short, unicode.IsLetter) {
		identity.Machine = short
	}
	return strings.ToLower(identity.Name())
}

// Keys are those of the entries that a machine satisfies.
func Keys(identity api.Identity) []string {
	return []string{Key(identity), Key(api.Identity{Machine: identity.Machine}), Key(api.Identity{User: identity.User})}
}

// Keys are those of the machines that satisfy an entry: "ann.lee" may be a user, or the machine "ann" in a domain.
func (e Entry) Keys() []string { return []string{Key(e.Identity), strings.ToLower(e.Name())} }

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
	rows, machineColumn, userColumn := findColumns(rows)
	entries, known := []Entry{}, map[string]bool{}
	for _, row := range rows {
		entry, column := Entry{Identity: api.Identity{Machine: row.cell(machineColumn)}}, machineColumn
		if entry.Machine == "" {
			entry.User, column = row.cell(userColumn), userColumn
		} else if user, machine, both := strings.Cut(entry.Machine, "@"); both {
			entry.User, entry.Machine = user, machine
		}
		if name := entry.Name(); name == "" {
			return nil, fmt.Errorf("line %d: it names no machine or login; fill that in, or remove the row", row.line)
		} else if len(name) > 255 || strings.ContainsFunc(name, isNotInName) {
			return nil, fmt.Errorf(`line %d: %.60q is not the name of a machine or a login; put those in the first column, or head their column "machine" or "user"`, row.line, name)
		}
		row.cells[column] = ""
		entry.Note = strings.Join(strings.Fields(strings.Join(row.filled(), ", ")), " ")
		if key := strings.ToLower(entry.Name()); !known[key] {
			entries, known[key] = append(entries, entry), true
		}
	}
	return entries, nil
}

func isNotInName(char rune) bool {
	return unicode.IsSpace(char) || unicode.IsControl(char) || strings.ContainsRune(`,;"|`, char)
}

func readRows(content []byte) (rows []row, err error) {
	text, _, err := transform.String(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), string(content))
	if err != nil || strings.ContainsAny(text, "\x00\uFFFD") {
		return nil, errors.New(`it is not UTF-8 text; paste the cells, or save the sheet as "CSV UTF-8"`)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u200B", "").Replace(text) + "\n\n"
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
		if next := (row{line, cells}); len(next.filled()) > 0 && !strings.HasPrefix(cells[0], "# ") && !strings.HasPrefix(cells[0], "sep=") {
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
		machine = headed(row, "machine machines machinename host hosts hostname computer computername device devicename workstation laptop")
		user = headed(row, "user users username login account")
		if machine < 0 && user < 0 {
			machine = headed(row, "name")
		}
		if machine >= 0 || user >= 0 {
			// Lists that were pasted one below the other repeat their headings.
			return slices.DeleteFunc(rows[n+1:], row.equals), machine, user
		}
		if filled := row.filled(); len(filled) > 1 && !strings.ContainsFunc(filled[0], isNotInName) {
			break
		}
	}
	first := math.MaxInt
	for _, row := range rows {
		first = min(first, slices.Index(row.cells, row.filled()[0]))
	}
	return rows, first, -1
}

func headed(r row, headings string) int {
	return slices.IndexFunc(r.cells, func(cell string) bool {
		return slices.Contains(strings.Fields(headings), strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(cell)))
	})
}
