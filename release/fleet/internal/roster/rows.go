package roster

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/internal/textfmt"
)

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

// countAts counts the cells that have an @.
func (r row) countAts() (count int) {
	for _, cell := range r.cells {
		if strings.Contains(cell, "@") {
			count++
		}
	}
	return count
}

func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
}

// isLayout is true for a row without content: an empty one, a comment, a chat's code fence,
// and Excel's hint at the separator.
func (r row) isLayout() bool {
	first := r.cells[0]
	return len(filled(r.cells)) == 0 || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "```") ||
		r.line == 1 && strings.HasPrefix(first, "sep=")
}

// visible drops the marks that come along with text from chats, web pages and joined files.
func visible(char rune) rune {
	if unicode.Is(unicode.Cf, char) {
		return -1
	}
	return char
}

func readRows(content []byte) (rows []row, err error) {
	text := textfmt.Clean(string(content))
	if !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\uFFFD") {
		return nil, errors.New(`it is not UTF-8 text; paste the cells, or save the sheet as "CSV UTF-8"`)
	}
	text = strings.Map(visible, text) + "\n\n"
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
		next := row{line, cells}
		if !next.isLayout() {
			rows = append(rows, next)
		}
	}
}

// separator is the one that the most lines have.
func separator(text string) rune {
	best, most := ',', 0
	for _, candidate := range "\t;,|" {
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
