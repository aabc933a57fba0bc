package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

// maxValue is the longest value that is remembered; `a=$a$a` doubles quickly.
const maxValue = 64 << 10

func unknownValue() []argv.Word { return []argv.Word{{Text: argv.Unknown}} }

func (w *walker) elements(name string) []argv.Word {
	if value, known := w.values[name]; known {
		return value
	}
	return unknownValue()
}

// parameter returns the value of $name, or the elements of "$@" or an array.
func (w *walker) parameter(expansion *syntax.ParamExp) []argv.Word {
	defer w.leave()
	if !w.enter() {
		return nil
	}
	plain := expansion.Param != nil && expansion.Flags == nil && len(expansion.Modifiers) == 0 &&
		!expansion.Excl && !expansion.Length && !expansion.Width && !expansion.IsSet &&
		expansion.Slice == nil && expansion.Repl == nil && expansion.Names == 0
	if !plain {
		w.substitutionsIn(expansion)
		return unknownValue()
	}
	value := w.lookUp(expansion.Param.Value, expansion.Index)
	if expansion.Exp == nil {
		return value
	}
	operand := w.join(expansion.Exp.Word)
	if len(value) != 1 || !value[0].Known() || !operand.Known() {
		return unknownValue()
	}
	return []argv.Word{applyOperator(expansion.Exp.Op, value[0], operand)}
}

func (w *walker) lookUp(name string, index syntax.ArithmExpr) []argv.Word {
	subscript := "0"
	if index != nil {
		w.substitutionsIn(index)
		subscript = argv.Unknown
		if word, ok := index.(*syntax.Word); ok {
			subscript = word.Lit()
		}
	}
	if position, err := strconv.Atoi(name); err == nil {
		name, subscript = positionals, strconv.Itoa(position-1)
	} else if name == "@" || name == "*" {
		name, subscript = positionals, "@"
	}
	value := w.elements(name)
	if subscript == "@" || subscript == "*" {
		return value
	}
	// An unknown element may stand for several, which would move the later ones.
	n, err := strconv.Atoi(subscript)
	if err != nil || n < 0 || n >= len(value) || n > maxIterations || !argv.AllKnown(value[:n]) {
		return unknownValue()
	}
	return value[n : n+1]
}

func applyOperator(operator syntax.ParExpOperator, value, operand argv.Word) argv.Word {
	switch operator {
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull:
		if value.Text == "" {
			return operand
		}
		return value
	case syntax.ErrorUnsetOrNull:
		if value.Text != "" {
			return value
		}
	case syntax.DefaultUnset, syntax.AssignUnset, syntax.ErrorUnset:
		return value
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if !operand.Glob && !value.Glob {
			return argv.Word{Text: strings.TrimSuffix(value.Text, operand.Text)}
		}
	default:
	}
	return argv.Word{Text: argv.Unknown}
}

func (w *walker) assign(assignment *syntax.Assign) {
	name := assignment.Name.Value
	switch {
	case assignment.Index != nil:
		w.substitutionsIn(assignment)
		w.forget(name)
	case assignment.Array != nil:
		var elements []argv.Word
		if assignment.Append {
			elements = slices.Clone(w.elements(name))
			w.spend(wordCost * len(elements))
		}
		for _, element := range assignment.Array.Elems {
			if element.Value != nil {
				elements = append(elements, w.fields([]*syntax.Word{element.Value})...)
			}
		}
		w.set(name, elements...)
	default:
		value := w.join(assignment.Value).Text
		if assignment.Append {
			value = w.text(name) + value
			w.spend(len(value))
		}
		w.assignText(name, value)
	}
}

func (w *walker) assignText(name, value string) {
	if value == "1" {
		w.line.SetToOne[name] = true
	}
	if len(value) > maxValue {
		value = argv.Unknown
	}
	w.set(name, argv.Word{Text: value})
}

// declare follows export, local, readonly and declare.
func (w *walker) declare(clause *syntax.DeclClause) {
	for _, argument := range clause.Args {
		switch {
		case !argument.Naked:
			w.assign(argument)
		case argument.Value != nil:
			if name, value, ok := assignmentIn(w.join(argument.Value)); ok {
				w.assignText(name, value)
			}
		case argument.Name != nil && clause.Variant.Value == "local":
			w.forget(argument.Name.Value)
		}
	}
}

// assignmentIn reads NAME=value, as env and export take it.
func assignmentIn(word argv.Word) (name, value string, ok bool) {
	name, value, ok = strings.Cut(word.Text, "=")
	return name, value, ok && syntax.ValidName(name)
}
