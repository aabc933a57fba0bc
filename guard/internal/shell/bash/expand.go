package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/shell"
)

// expansion expands the words of one command. Substitutions run commands and
// assignments set variables, so it carries the state along.
type expansion struct {
	reader *Reader
	at     shell.State
	// lastSubstitution gives a line of assignments alone its exit status.
	lastSubstitution *shell.Result
	// isTest is set for the words of `[ … ]` and `[[ … ]]`.
	isTest bool
	// fileTests are the paths that `[[ … ]]` has asked for.
	fileTests []fileTest
}

func (r *Reader) expansion(at shell.State) *expansion { return &expansion{reader: r, at: at} }

func (e *expansion) spend(work int) bool { return e.reader.planner.Spend(work) }

// result is how a command ends that consists of these expansions alone.
func (e *expansion) result() shell.Result {
	result := shell.Succeeds(e.at)
	result.Output = ""
	if e.lastSubstitution != nil {
		result.OK.Point = e.lastSubstitution.OK.Point
		result.Failed.Point = e.lastSubstitution.Failed.Point
	}
	return result
}

// fields expands words into arguments.
func (e *expansion) fields(words []*syntax.Word) []argv.Word {
	builder := fieldBuilder{fields: make([]argv.Word, 0, len(words))}
	for _, word := range words {
		for _, parts := range e.braces(word) {
			before := len(builder.fields)
			e.field(&builder, parts)
			builder.end()
			e.spend(shell.WordCost * (len(builder.fields) - before))
		}
	}
	return builder.fields
}

// field adds the parts of one word that is split into arguments.
func (e *expansion) field(builder *fieldBuilder, parts []syntax.WordPart) {
	at := slices.IndexFunc(parts, isExtendedGlob)
	if at < 0 {
		e.parts(builder, parts, unquoted)
		return
	}
	before := e.join(&syntax.Word{Parts: parts[:at]})
	after := e.join(&syntax.Word{Parts: parts[at+1:]})
	builder.add(argv.Word{Text: before.Text + argv.Unknown + after.Text})
}

// isExtendedGlob recognises a pattern such as !(a|b), whose matches are not worked out.
func isExtendedGlob(part syntax.WordPart) bool {
	_, isGlob := part.(*syntax.ExtGlob)
	return isGlob
}

// join expands a word without splitting it.
func (e *expansion) join(word *syntax.Word) argv.Word {
	builder := fieldBuilder{joined: true}
	if word != nil {
		e.parts(&builder, word.Parts, unquoted)
	}
	return builder.single()
}

func (e *expansion) parts(builder *fieldBuilder, parts []syntax.WordPart, context quoting) {
	for i, part := range parts {
		if e.reader.planner.Err() != nil {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			e.spend(len(text) + 1)
			if i == 0 && context == unquoted && (strings.Contains(text, "/") || len(parts) == 1) {
				text = e.tilde(builder, text)
			}
			if text != "" {
				builder.add(unescape(text, context))
			}
		case *syntax.SglQuoted:
			e.spend(len(part.Value) + 1)
			builder.add(argv.Word{Text: singleQuoted(part)})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				builder.add(argv.Word{})
			}
			e.parts(builder, part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			e.addParameter(builder, part, context)
		case *syntax.CmdSubst:
			output := strings.TrimRight(e.substitute(part.Stmts), "\n")
			e.spend(len(output))
			builder.addValue(argv.Word{Text: output}, context)
		default:
			e.substitutionsIn(part)
			builder.add(argv.Word{Text: argv.Unknown})
		}
	}
}

func singleQuoted(part *syntax.SglQuoted) string {
	if part.Dollar {
		return programs.InterpretEscapes(part.Value)
	}
	return part.Value
}

// tilde expands a leading ~ into the builder and returns the rest of the text.
func (e *expansion) tilde(builder *fieldBuilder, text string) string {
	if !strings.HasPrefix(text, "~") {
		return text
	}
	prefix, _, _ := strings.Cut(text, "/")
	value := argv.Unknown
	switch prefix {
	case "~":
		value = e.at.Variables.Text("HOME")
	case "~+":
		value = e.at.WorkingDir()
	}
	e.spend(len(value))
	builder.add(argv.Word{Text: value})
	return text[len(prefix):]
}

// substitute reads the commands of `$(…)`, and returns their output.
func (e *expansion) substitute(statements []*syntax.Stmt) string {
	inside := e.at
	inside.ExitsOnError = false
	streams := plan.Streams{Stdin: argv.Unknown, Captured: true}
	result := e.reader.planner.Subshell(e.at, func() shell.Result { return e.reader.list(statements, inside, streams) })
	e.lastSubstitution = &result
	e.at = result.Next(e.at)
	return result.Output
}

// substitutionsIn reads the commands inside a node whose own value is not worked out.
// They may sit in a part that is never expanded, and what arithmetic assigns becomes unknown.
func (e *expansion) substitutionsIn(root syntax.Node) {
	before := e.at.Point.When
	e.at = e.at.Unsure()
	defer func() { e.at.Point.When = before }()
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst:
			e.substitute(node.Stmts)
			return false
		case *syntax.ProcSubst:
			e.substitute(node.Stmts)
			return false
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				e.forgetTarget(node.X)
			}
		case *syntax.BinaryArithm:
			if assignsTo(node.Op) {
				e.forgetTarget(node.X)
			}
		}
		if depth >= maxFrames {
			e.reader.planner.Fail(shell.ErrTooDeep)
		}
		if !e.spend(1) {
			return false
		}
		depth++
		return true
	})
}

// assignsTo tells = and += from == and <=.
func assignsTo(operator syntax.BinAritOperator) bool {
	switch operator {
	case syntax.Eql, syntax.Neq, syntax.Leq, syntax.Geq:
		return false
	default:
		return strings.HasSuffix(operator.String(), "=")
	}
}

func (e *expansion) forgetTarget(target syntax.ArithmExpr) {
	word, isWord := target.(*syntax.Word)
	if isWord && argv.IsVariableName(word.Lit()) {
		e.at.Variables = e.at.Variables.Forget(word.Lit())
	}
}
