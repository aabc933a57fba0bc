package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"guard/internal/textfmt"
)

func printJSON(value any) error {
	var document strings.Builder
	encoder := json.NewEncoder(&document)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	if err != nil {
		return err
	}
	_, err = fmt.Print(textfmt.EscapeJSON(document.String()))
	return err
}

// plain keeps text from files, commands and other machines from acting on the terminal.
func plain(text string) string { return textfmt.EscapeLine(text) }

// plainLines is plain for text whose line breaks are meant.
func plainLines(text string) string {
	return textfmt.EscapeLines(strings.ReplaceAll(text, "\t", "    "))
}

func warn(text string) { fmt.Fprintln(os.Stderr, "warning:", plain(text)) }

type colour string

const (
	uncoloured colour = ""
	red        colour = "31"
	green      colour = "32"
	yellow     colour = "33"
	faint      colour = "2"
)

func isTerminal(file *os.File) bool {
	return term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (c colour) paint(text string) string {
	if c == uncoloured || os.Getenv("NO_COLOR") != "" || !isTerminal(os.Stdout) {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

type cell struct {
	text string
	colour
}

// table aligns columns by their width on screen, which tabwriter can't do for colours or Japanese.
type table struct{ rows [][]cell }

// add takes strings, cells and numbers.
func (t *table) add(values ...any) {
	row := make([]cell, len(values))
	for i, value := range values {
		var isCell bool
		if row[i], isCell = value.(cell); !isCell {
			row[i].text = fmt.Sprint(value)
		}
		row[i].text = plain(row[i].text)
	}
	t.rows = append(t.rows, row)
}

func (t *table) print(indent string) {
	widths := map[int]int{}
	for _, row := range t.rows {
		for column, entry := range row {
			widths[column] = max(widths[column], screenWidth(entry.text))
		}
	}
	output := bufio.NewWriter(os.Stdout)
	for _, row := range t.rows {
		line := indent
		for column, entry := range row {
			line += entry.paint(entry.text) + strings.Repeat(" ", widths[column]-screenWidth(entry.text)+2)
		}
		_, _ = output.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	_ = output.Flush()
}

func screenWidth(text string) (columns int) {
	for _, char := range text {
		if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			columns++
		}
		columns++
	}
	return columns
}
