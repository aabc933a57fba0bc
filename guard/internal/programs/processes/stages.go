package processes

import (
	"regexp"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/internal/process"
)

// This file reads the stages of a pipeline between the program that lists processes and the one that ends them.

// Columns reads a stage that takes parts of every row.
func Columns(_ *plan.Command, input Selection) *Selection {
	input.row = nil
	return &input
}

// Grep reads grep and its likes.
func Grep(command *plan.Command, input Selection) *Selection {
	const options = "e,regexp= v,invert-match i,ignore-case w,word-regexp E,P,extended-regexp F,fixed-strings"
	parsed := argv.Syntax{Options: options}.Parse(command.Args)
	patterns := argv.Texts(append(parsed.Values("regexp"), parsed.Operands...))
	readsInput := len(parsed.Operands) == 0 || len(patterns) == 1
	isPlain := hasOnly(parsed,
		"regexp", "invert-match", "ignore-case", "word-regexp", "extended-regexp", "fixed-strings")
	if !readsInput || !isPlain || len(patterns) == 0 {
		return nil
	}
	for i, pattern := range patterns {
		switch {
		case parsed.Has("fixed-strings") || command.Name == "fgrep":
			patterns[i] = regexp.QuoteMeta(pattern)
		case command.Name == "grep" && !parsed.Has("extended-regexp"):
			patterns[i] = extended(pattern)
		}
	}
	expression := strings.Join(patterns, "|")
	if parsed.Has("word-regexp") {
		expression = `\b(` + expression + `)\b`
	}
	matches := input.inRow(expression, parsed.Has("ignore-case"))
	if matches != nil && parsed.Has("invert-match") {
		return input.where(func(candidate process.Info) bool { return !matches(candidate) })
	}
	return input.where(matches)
}

// extended translates a basic regular expression, in which these operators need a backslash.
func extended(basic string) string {
	var swaps []string
	for _, operator := range strings.Split("|+?(){}", "") {
		swaps = append(swaps, `\`+operator, operator, operator, `\`+operator)
	}
	return strings.NewReplacer(swaps...).Replace(basic)
}

// Awk reads `{print $2}`, also after one /pattern/.
func Awk(command *plan.Command, input Selection) *Selection {
	if len(command.Parsed.Operands) != 1 {
		return nil
	}
	script := regexp.MustCompile(`^\s*(?:/([^/]+)/)?\s*\{\s*print\s*\$\d\s*;?\s*\}\s*$`)
	parts := script.FindStringSubmatch(command.Parsed.Operands[0].Text)
	if parts == nil {
		return nil
	}
	columns := Columns(command, input)
	if parts[1] == "" {
		return columns
	}
	return columns.where(input.inRow(parts[1], false))
}

// inRow returns the test that an expression is found in what is printed of a process, or nil.
func (s Selection) inRow(expression string, ignoresCase bool) test {
	if s.row == nil {
		return nil
	}
	// Other columns come first.
	return matching(func(of process.Info) string { return " " + s.row(of) }, expression, ignoresCase)
}
