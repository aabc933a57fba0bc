package rules

import (
	"fmt"
	"strings"

	"guard/guard/internal/forecast"
	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

const (
	// yourFiles stands for paths in a command that a message suggests.
	yourFiles = "<the files you changed>"
	// A message names this many files in prose, and this many in a command.
	maxListed  = 5
	maxSpelled = 20
)

// listed names a few files in prose.
func listed(step *forecast.Step, files []string) string {
	return andMore(step.AllShown(files[:min(len(files), maxListed)]), len(files))
}

// andMore names the first of a number of things.
func andMore(first []string, count int) string {
	names := strings.Join(first, ", ")
	if count > len(first) {
		return fmt.Sprintf("%s and %d more", names, count-len(first))
	}
	return names
}

// spelled returns paths as they would be typed, or the placeholder when they are unknown or many.
func spelled(step *forecast.Step, paths []argv.Word, placeholder string) string {
	if len(paths) == 0 || len(paths) > maxSpelled || !argv.AllKnown(paths) {
		return placeholder
	}
	texts := argv.Texts(paths)
	for i, word := range paths {
		if !word.Glob {
			texts[i] = quoted(step, word.Text)
		}
	}
	return strings.Join(texts, " ")
}

// moveAside returns the command that keeps a file under another name.
func moveAside(step *forecast.Step, file string) string {
	shown := step.Shown(file)
	if step.Command.Origin.Line.Language == plan.Cmd {
		// To cmd.exe's own commands, a slash starts a switch.
		shown = strings.ReplaceAll(shown, "/", `\`)
	}
	return fmt.Sprintf("%s %s %s", wordsOf(step).move, quoted(step, shown), quoted(step, shown+".bak"))
}
