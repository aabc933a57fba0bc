package policy

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	shellsyntax "mvdan.cc/sh/v3/syntax"
)

func isVariableName(name string) bool { return shellsyntax.ValidName(name) }

// check returns what is wrong with the rule, if anything.
// A silent rule shows no message, and so needs no reason.
func (r *Rule) check(silent bool) string {
	switch {
	case r.ID == "":
		return `this rule has no id; add id = "a-short-name"`
	case strings.ContainsFunc(r.ID, func(char rune) bool { return unicode.IsSpace(char) || unicode.IsControl(char) }):
		return fmt.Sprintf("the id %q has a space in it; use hyphens", r.ID)
	case len(r.Commands) == 0:
		return fmt.Sprintf(`rule %q can never match; add command = "program and its leading words"`, r.ID)
	case r.Reason == "" && !silent:
		return fmt.Sprintf(`rule %q has no reason; add reason = "…", which is what the agent reads`, r.ID)
	case slices.Contains(r.With, "") || slices.Contains(r.Without, ""):
		return fmt.Sprintf("rule %q has an empty text in with or without; remove it", r.ID)
	case slices.ContainsFunc(r.With, isList) || slices.ContainsFunc(r.Without, isList):
		return fmt.Sprintf("rule %q can never match as meant: %s", r.ID, severalInOne)
	case len(r.With) > 0 && !slices.ContainsFunc(r.With, r.allows):
		return fmt.Sprintf("rule %q can never match: everything in with is also in without, or is a help or dry-run flag; remove one side", r.ID)
	}
	for _, command := range r.Commands {
		if mistake := r.checkCommand(command); mistake != "" {
			return fmt.Sprintf("rule %q can never match %q: %s", r.ID, command, mistake)
		}
	}
	return ""
}

const severalInOne = `it has several entries in one text; give each its own quotes: ["a", "b"]`

func isList(text string) bool { return strings.Contains(text, ", ") }

// checkCommand runs for every rule before every command, so it reads the text once.
func (r *Rule) checkCommand(command string) string {
	words := 0
	for start, end := 0, 0; start < len(command); start = end + 1 {
		for end = start; end < len(command) && !endsWord[command[end]]; {
			end++
		}
		if end < len(command) && command[end] != ' ' && command[end] != '\t' {
			return "a command is one program and its leading words, with no quotes, variables or shell operators; put other arguments in with"
		}
		word := command[start:end]
		if word == "" {
			continue
		}
		switch words++; {
		case words == 1 && (strings.IndexByte(word, '=') >= 0 || word[0] == '-'):
			return "start with the program; assignments and wrappers before it are seen through"
		case words == 1 && isShellSyntax(word):
			return word + " is shell syntax and no program; name the program that it leads to"
		case word[len(word)-1] == ',':
			return severalInOne
		case !r.allows(word):
			return "it holds " + word + ", which always passes; remove it from the command or from without"
		}
	}
	if words == 0 || words > maxPatternWords {
		return "name a program, with a few leading words at most"
	}
	return ""
}

var endsWord = [256]bool{' ': true, '\t': true, '|': true, '&': true, ';': true, '<': true, '>': true, '$': true, '`': true, '\'': true, '"': true, '\n': true}

func isShellSyntax(word string) bool {
	switch word {
	case "export", "declare", "local", "readonly", "if", "for", "while", "case", "!":
		return true
	}
	return false
}

// allows reports whether a command that has this argument can still match.
func (r *Rule) allows(argument string) bool {
	return !slices.Contains(r.Without, argument) && !isRehearsalFlag(argument)
}

func checkExpression(expression string) string {
	if strings.Contains(expression, "\b") {
		return `in "double quotes" \b is a backspace, which never matches; write matches in 'single quotes'`
	}
	if _, err := syntax.Parse(expression, syntax.Perl); err != nil {
		return fmt.Sprintf("matches is not a regular expression (%v); write it in 'single quotes', in RE2 syntax", err)
	}
	return ""
}

// suggest returns the fix for a name that is not among the known ones.
func suggest(name string, known []string) string {
	best, least := "", 3
	for _, candidate := range known {
		if distance := editDistance(strings.ToLower(name), candidate); distance < least {
			best, least = candidate, distance
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(known) > 10:
		return "`guard rules` lists them"
	}
	return "use one of " + strings.Join(known, ", ")
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range min(len(a), 64) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
