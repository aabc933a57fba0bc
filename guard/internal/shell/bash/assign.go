package bash

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

func (e *expansion) assign(assignment *syntax.Assign) {
	e.reader.assignments++
	name := assignment.Name.Value
	switch {
	case assignment.Index != nil:
		e.substitutionsIn(assignment)
		e.at.Variables = e.at.Variables.Forget(name)
	case assignment.Array != nil:
		var elements []argv.Word
		if assignment.Append {
			elements = slices.Clone(e.at.Variables.Elements(name))
			e.spend(shell.WordCost * len(elements))
		}
		for _, element := range assignment.Array.Elems {
			if element.Value != nil {
				elements = append(elements, e.fields([]*syntax.Word{element.Value})...)
			}
		}
		e.at.Variables = e.at.Variables.Set(name, elements...)
	default:
		joined := e.join(assignment.Value)
		value := joined.Text
		if assignment.Append {
			value = e.at.Variables.Text(name) + value
			e.spend(len(value))
		}
		e.at = e.at.Assign(name, value)
		// After file="./$name" in a loop over a glob, file stands for all of the matches too.
		if joined.Glob && !assignment.Append && !slices.ContainsFunc(assignment.Value.Parts, hasOwnGlob) {
			e.at.Variables = e.at.Variables.Set(name, argv.Word{Text: e.at.Variables.Text(name), Glob: true})
		}
	}
}

// hasOwnGlob recognises a part of a word that may spell out a glob, which an assignment does not expand.
func hasOwnGlob(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.Lit:
		return argv.HasGlob(part.Value)
	case *syntax.ParamExp:
		return part.Exp != nil
	}
	return false
}

// declare reads export, local, readonly and declare.
func (r *Reader) declare(clause *syntax.DeclClause, at shell.State) shell.Result {
	expanding := r.expansion(at)
	variant := clause.Variant.Value
	exports := variant == "export"
	isLocal := variant == "local" || variant == "declare" || variant == "typeset"
	for _, argument := range clause.Args {
		var name string
		switch {
		case !argument.Naked:
			expanding.assign(argument)
			name = argument.Name.Value
		case argument.Name != nil:
			name = argument.Name.Value
			if variant == "local" {
				expanding.at.Variables = expanding.at.Variables.Forget(name)
			}
		default:
			word := expanding.join(argument.Value)
			if strings.HasPrefix(word.Text, "-") {
				exports = exports || strings.Contains(word.Text, "x")
				isLocal = isLocal && !strings.Contains(word.Text, "g")
			}
			assigned, value, isAssignment := word.Assignment()
			if !isAssignment && !word.Known() {
				// Such a word can set any variable.
				expanding.at.Variables = expanding.at.Variables.TrustAll().ExportFile(word)
			}
			if !isAssignment {
				continue
			}
			name = assigned
			expanding.at = expanding.at.Assign(name, value)
		}
		if exports {
			expanding.at.Variables = expanding.at.Variables.Export(name)
		}
		if isLocal {
			expanding.at = r.frame.declareLocal(name, expanding.at)
		}
	}
	return shell.Succeeds(expanding.at)
}
