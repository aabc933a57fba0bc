package bash

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

const (
	// maxSubscript is the last element of an array that is looked up.
	maxSubscript = 64
	// maxTrimmed is the longest value that is trimmed, since each of its lengths is tried.
	maxTrimmed = 512
)

// addParameter adds the value of $name, or the elements of "$@" or an array.
func (e *expansion) addParameter(builder *fieldBuilder, parameter *syntax.ParamExp, context quoting) {
	defer e.reader.planner.Leave()
	if !e.reader.planner.Enter() {
		return
	}
	letters := e.modifiersOf(parameter)
	if len(letters) > 0 && parameter.Param != nil && parameter.Flags == nil {
		if values := e.lookUp(e.nameOf(parameter)); len(values) == 1 {
			builder.add(modified(values[0], letters))
			return
		}
	}
	if !isPlain(parameter) {
		e.substitutionsIn(parameter)
		builder.add(argv.Word{Text: argv.Unknown})
		return
	}
	name, subscript := e.nameOf(parameter)
	// Git Bash has the home folder under both names.
	if name == "USERPROFILE" && e.at.Variables.IsInherited(name) {
		name = "HOME"
	}
	values := e.lookUp(name, subscript)
	if e.mayBeEmpty(name, parameter) {
		builder.add(argv.Word{Text: argv.Inherited(name, context != unquoted)})
		return
	}
	isWholeVariable := parameter.Exp == nil && subscript == "0" && argv.IsVariableName(name)
	if isWholeVariable && !isSetByShell(name) && e.at.Variables.MayBeLoaded(name) {
		builder.add(argv.Word{Text: argv.Loaded(name)})
		return
	}
	if parameter.Exp != nil {
		var usesOperand bool
		values, usesOperand = e.applyOperator(parameter, values)
		if usesOperand {
			e.addOperand(builder, parameter.Exp.Word, context)
			return
		}
	}
	if context != unquoted && subscript == "*" {
		values = joined(values)
	}
	if len(values) == 0 && subscript != "@" {
		// Quoted, an unset variable is still an argument.
		values = []argv.Word{{}}
	}
	for n, value := range values {
		if n > 0 {
			builder.end()
		}
		if e.spend(len(value.Text) + shell.WordCost) {
			builder.addValue(value, context)
		}
	}
}

// mayBeEmpty reports whether an expansion is the plain value of a variable that the line has neither set nor checked.
func (e *expansion) mayBeEmpty(name string, parameter *syntax.ParamExp) bool {
	if !argv.IsVariableName(name) || isSetByShell(name) || !e.at.Variables.IsInherited(name) || e.isSetBySystem(name) {
		return false
	}
	operation := parameter.Exp
	if operation != nil && operation.Op != syntax.ErrorUnsetOrNull && operation.Op != syntax.AssignUnsetOrNull {
		// Of the other operators, only ${name:-} leaves the value as it is.
		return operation.Op == syntax.DefaultUnsetOrNull && operation.Word == nil && !e.isTest
	}
	if operation != nil || e.isTest {
		// After ${name:?} or `[ -n "$name" ]`, the line has taken care of an empty value.
		e.at.Variables = e.at.Variables.Forget(name)
		return false
	}
	return true
}

// isSetBySystem reports whether a variable names the temporary folder, and the agent's environment has it, as on macOS.
// Other variables are not looked up: an agent gives its hooks some that its shell does not get.
func (e *expansion) isSetBySystem(name string) bool {
	namesTemp := name == "TMPDIR" || name == "TMP" || name == "TEMP"
	return namesTemp && e.at.Origin.IsLocal() && e.reader.planner.World.Getenv(name) != ""
}

func isSetByShell(name string) bool {
	switch name {
	case "PWD", "OLDPWD", "RANDOM", "UID", "EUID", "PPID", "SECONDS", "HOSTNAME", "OSTYPE", "REPLY":
		return true
	}
	return strings.HasPrefix(name, "BASH")
}

// joined returns the one word of "$*".
func joined(values []argv.Word) []argv.Word {
	if !isCountable(values) {
		return argv.UnknownWords()
	}
	return argv.Words(strings.Join(argv.Texts(values), " "))
}

// isPlain is false for the expansions whose value is not worked out, such as ${#a} and ${a/x/y}.
func isPlain(parameter *syntax.ParamExp) bool {
	zshOnly := parameter.Flags != nil || len(parameter.Modifiers) > 0 || parameter.IsSet
	return parameter.Param != nil && !zshOnly && !parameter.Excl && !parameter.Length && !parameter.Width &&
		parameter.Slice == nil && parameter.Repl == nil && parameter.Names == 0
}

// nameOf returns the variable and element that an expansion reads. $2 is element 1 of the arguments.
func (e *expansion) nameOf(parameter *syntax.ParamExp) (name, subscript string) {
	name = parameter.Param.Value
	if position, err := strconv.Atoi(name); err == nil {
		if position == 0 {
			return "0", "0"
		}
		return shell.Arguments, strconv.Itoa(position - 1)
	}
	if name == "@" || name == "*" {
		return shell.Arguments, name
	}
	if parameter.Index == nil {
		return name, "0"
	}
	e.substitutionsIn(parameter.Index)
	if word, isWord := parameter.Index.(*syntax.Word); isWord {
		return name, word.Lit()
	}
	return name, argv.Unknown
}

// lookUp returns no word for a variable that is unset.
func (e *expansion) lookUp(name, subscript string) []argv.Word {
	switch name {
	case "PWD":
		return argv.Words(e.at.WorkingDir())
	case "#":
		if args := e.at.Variables.Elements(shell.Arguments); isCountable(args) {
			return argv.Words(strconv.Itoa(len(args)))
		}
	}
	value := e.at.Variables.Elements(name)
	if subscript == "@" || subscript == "*" {
		return value
	}
	n, err := strconv.Atoi(subscript)
	switch {
	case err != nil || n < 0 || n > maxSubscript || !isCountable(value[:min(n, len(value))]):
		return argv.UnknownWords()
	case n >= len(value):
		return nil
	}
	return value[n : n+1]
}

// isCountable is false when a word is unknown or a glob, since it may stand for several.
func isCountable(words []argv.Word) bool {
	return !slices.ContainsFunc(words, func(word argv.Word) bool { return word.Glob || !word.Known() })
}

// applyOperator works out ${name:-operand} and its likes. It returns the value, or says that the operand replaces it.
func (e *expansion) applyOperator(parameter *syntax.ParamExp, values []argv.Word) (_ []argv.Word, usesOperand bool) {
	operator, operand := parameter.Exp.Op, parameter.Exp.Word
	isSet := len(values) > 0
	isFilled := isSet && values[0].Text != ""
	if operator == syntax.ErrorUnset || operator == syntax.ErrorUnsetOrNull {
		e.reader.planner.MayJump(shell.Exit)
		if !isFilled {
			return argv.UnknownWords(), false
		}
	}
	if len(values) > 1 || !argv.AllKnown(values) {
		if operand != nil {
			e.substitutionsIn(operand)
		}
		return argv.UnknownWords(), false
	}
	switch operator {
	case syntax.DefaultUnsetOrNull:
		return values, !isFilled
	case syntax.DefaultUnset:
		return values, !isSet
	case syntax.AlternateUnsetOrNull:
		return nil, isFilled
	case syntax.AlternateUnset:
		return nil, isSet
	case syntax.AssignUnsetOrNull, syntax.AssignUnset:
		if isFilled || isSet && operator == syntax.AssignUnset {
			return values, false
		}
		e.at = e.at.Assign(parameter.Param.Value, e.join(operand).Text)
		return e.at.Variables.Elements(parameter.Param.Value), false
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values, false
	default:
		return e.trimmed(operator, values, operand), false
	}
}

// addOperand adds the operand of ${name:-operand}, which is split like a value unless it is quoted.
func (e *expansion) addOperand(builder *fieldBuilder, operand *syntax.Word, context quoting) {
	if context != unquoted {
		builder.add(argv.Word{})
	}
	if operand == nil {
		return
	}
	for _, part := range operand.Parts {
		literal, isLiteral := part.(*syntax.Lit)
		if isLiteral && !strings.ContainsAny(literal.Value, `\~`) {
			builder.addValue(argv.Word{Text: literal.Value}, context)
		} else {
			e.parts(builder, []syntax.WordPart{part}, context)
		}
	}
}

// trimmed works out ${name%suffix}, ${name#prefix} and their longest forms.
func (e *expansion) trimmed(operator syntax.ParExpOperator, values []argv.Word, operand *syntax.Word) []argv.Word {
	pattern, isKnown := e.pattern(operand)
	if len(values) == 0 {
		return nil
	}
	text := values[0].Text
	takesSuffix := operator == syntax.RemSmallSuffix || operator == syntax.RemLargeSuffix
	takesPrefix := operator == syntax.RemSmallPrefix || operator == syntax.RemLargePrefix
	if !isKnown || values[0].Glob || !takesSuffix && !takesPrefix || len(text)+len(pattern) > maxTrimmed {
		return argv.UnknownWords()
	}
	e.spend(len(text) * (len(text) + len(pattern)) / shell.WordCost)
	for step := range len(text) + 1 {
		cut := step
		if operator == syntax.RemSmallSuffix || operator == syntax.RemLargePrefix {
			cut = len(text) - step
		}
		taken, left := text[:cut], text[cut:]
		if takesSuffix {
			taken, left = left, taken
		}
		if utf8.ValidString(taken) && matchesWithSlashes(pattern, taken) == yes {
			return argv.Words(left)
		}
	}
	return values
}

// pattern returns an operand as path.Match reads it. Of one with several parts, the quoted signs can't be told apart.
func (e *expansion) pattern(operand *syntax.Word) (pattern string, isKnown bool) {
	if operand != nil && operand.Lit() != "" && !strings.HasPrefix(operand.Lit(), "~") {
		return operand.Lit(), !strings.Contains(operand.Lit(), "[")
	}
	word := e.join(operand)
	return word.Text, isLiteral(word) && !strings.Contains(word.Text, `\`)
}
