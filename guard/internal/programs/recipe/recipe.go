// Package recipe reads the files of task runners: package.json, Makefiles and justfiles.
// It knows their simple forms. The value of anything else is argv.Unknown.
package recipe

import (
	"strings"

	"guard/guard/internal/plan/argv"
)

const (
	// maxLines bounds the lines that one run of make or just is followed for.
	maxLines = 1000
	// maxNesting bounds chains of prerequisites, and of variables that refer to others.
	maxNesting = 32
	// maxExpansion bounds the text that variables may produce in one run.
	maxExpansion = 1 << 20
)

// Line is the text that a task runner gives to one shell.
type Line struct {
	// Recipe is the name of the script, target or recipe that it belongs to.
	Recipe string
	Source string
	// Args are $1 and onward, and Env the NAME=value words that the runner exports.
	Args []argv.Word
	Env  []argv.Word
	// Unsure is set when the runner may leave it out.
	Unsure bool
	// MayFail is set when the runner goes on after its failure.
	MayFail bool
	// StaysInFolder is set when it runs where the runner was called, and not beside its file.
	StaysInFolder bool
}

// withoutPrefixes removes the signs with which a line of a recipe asks for silence, or for a failure to be ignored.
func withoutPrefixes(line string) (source string, mayFail bool) {
	source = strings.TrimLeft(line, "@-+ \t")
	return source, strings.Contains(line[:len(line)-len(source)], "-")
}

// continuedLines splits a text into lines. One that ends with a backslash stays joined to the next.
func continuedLines(text string) []string {
	var lines []string
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		if !strings.HasSuffix(line, "\\\n") || end == len(text) {
			lines = append(lines, strings.TrimSuffix(text[start:end], "\n"))
			start = end
		}
	}
	return lines
}
