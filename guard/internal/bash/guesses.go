package bash

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
	"guard/guard/internal/plan"
)

// This file has the values that stay unknown to the rules, but come with a guess for the sake of the copies.

func (e *expansion) guess(words []argv.Word, change func(string) string) argv.Word {
	return argv.Word{Text: e.reader.planner.Plan.AddGuess(plan.Guess{Words: words, Dir: e.at.Dir, Change: change})}
}

// guessed stands for ${name:-default}, ${name%pattern}, ${name#pattern} and ${name/pattern/text}.
func (e *expansion) guessed(parameter *syntax.ParamExp, values []argv.Word) argv.Word {
	if replace := parameter.Repl; replace != nil {
		glob, isGlobPlain := plainText(replace.Orig)
		with, isTextPlain := plainText(replace.With)
		if !isGlobPlain || !isTextPlain {
			return argv.Word{Text: argv.Unknown}
		}
		return e.guess(values, func(text string) string { return replaced(text, glob, with, replace.All) })
	}
	operator := parameter.Exp.Op
	operand, isOperandPlain := plainText(parameter.Exp.Word)
	if !isOperandPlain {
		return argv.Word{Text: argv.Unknown}
	}
	switch operator {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		return e.guess(slices.Concat(values, argv.Words(operand)), nil)
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return e.guess(values, func(text string) string { return without(text, operand, operator) })
	default:
		return argv.Word{Text: argv.Unknown}
	}
}

// plainText returns the text of a word that has no expansion in it.
func plainText(word *syntax.Word) (text string, isPlain bool) {
	if word == nil || len(word.Parts) == 0 {
		return "", true
	}
	return unescape(word.Lit(), unquoted).Text, word.Lit() != ""
}

// without removes the shortest or longest prefix or suffix that a glob matches.
func without(text, glob string, operator syntax.ParExpOperator) string {
	// In these globs a star matches a slash too, which it does not in a file's name.
	hideSlashes := strings.NewReplacer("/", "\x00").Replace
	glob, hidden := hideSlashes(glob), hideSlashes(text)
	isSuffix := operator == syntax.RemSmallSuffix || operator == syntax.RemLargeSuffix
	for n := range len(text) + 1 {
		length := n
		if operator == syntax.RemLargeSuffix || operator == syntax.RemLargePrefix {
			length = len(text) - n
		}
		if isSuffix && argv.MatchesName(glob, hidden[len(text)-length:]) {
			return text[:len(text)-length]
		}
		if !isSuffix && argv.MatchesName(glob, hidden[:length]) {
			return text[length:]
		}
	}
	return text
}

// replaced puts a text in the place of a glob's first match, or of all. A leading # or % ties the glob to an end.
func replaced(text, glob, with string, all bool) string {
	glob, atStart := strings.CutPrefix(glob, "#")
	glob, atEnd := strings.CutPrefix(glob, "%")
	expression, err := pattern.Regexp(glob, 0)
	if err != nil {
		return ""
	}
	if atStart {
		expression = "^" + expression
	}
	if atEnd {
		expression += "$"
	}
	matcher, err := regexp.Compile(expression)
	if err != nil {
		return ""
	}
	if all {
		return matcher.ReplaceAllLiteralString(text, with)
	}
	if match := matcher.FindStringIndex(text); match != nil {
		return text[:match[0]] + with + text[match[1]:]
	}
	return text
}

// extendedGlob stands for a field such as src/!(a|b).js, given its text before and after the brackets.
func (e *expansion) extendedGlob(before string, glob *syntax.ExtGlob, after string) argv.Word {
	isListed := func(name string) bool {
		return slices.ContainsFunc(strings.Split(glob.Pattern.Value, "|"), func(choice string) bool {
			return argv.MatchesName(before+choice+after, name)
		})
	}
	return e.guess([]argv.Word{{Text: before + "*" + after, Glob: true}}, func(name string) string {
		if glob.Op == syntax.GlobExcept && isListed(name) || glob.Op == syntax.GlobOne && !isListed(name) {
			return ""
		}
		return name
	})
}

func isExtendedGlob(part syntax.WordPart) bool {
	_, isGlob := part.(*syntax.ExtGlob)
	return isGlob
}
