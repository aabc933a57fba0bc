package programs

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs/patch"
	"guard/guard/internal/programs/processes"
)

// editors are the programs that can change parts of a file. perl, which can too, is among the runners.
var editors = []program{
	{
		names: "sed gsed", options: sedOptions, normalize: dropEmptySuffix, reads: afterScript, shows: sedShowsValues,
		changes: editedBySed, complete: isSedComplete,
	},
	{
		names: "awk gawk", options: "F,field-separator= v,assign= f,file,e,source,script= i,include=", leading: true,
		reads: afterScript, shows: awkShowsValues, narrows: processes.Awk, changes: editedByAwk,
		complete: isAwkComplete,
	},
	{
		names: "yq", options: yqOptions, normalize: dropEvalVerb, reads: afterScript, shows: selectsAll,
		changes: editedByYq,
	},
	{names: "apply_patch applypatch", changes: patch.AppliedBy, complete: always},
	{names: "patch", changes: patch.DiffAppliedBy},
}

// awkShowsValues is false, likewise, for a script that prints no other field than the first.
func awkShowsValues(command *plan.Command) bool {
	return mentions(command, "print $0", "print $2", "print}", "print }")
}

func mentions(command *plan.Command, texts ...string) bool {
	line := strings.Join(argv.Texts(command.Args), " ")
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(line, text) })
}

const perlOptions = "i,in-place? e,E,script= I= M? m? F? x? C? D?"

func editedByPerl(command *plan.Command) []plan.Action {
	if !command.Parsed.Has("in-place") {
		return nil
	}
	return change(plan.Write, command, plan.Files{Paths: afterScript(command), Edits: true, ReplacesLinks: true})
}

// yqOptions are those of the versions written in Go and in Python.
const yqOptions = "i,in-place,inplace from-file,expression,script= o,output-format= p,input-format= I,indent= " +
	"f,front-matter="

func dropEvalVerb(command *plan.Command) {
	if hasVerb(command, "e", "eval", "ea", "eval-all") {
		command.Parsed.Operands = command.Parsed.Operands[1:]
	}
}

func editedByYq(command *plan.Command) []plan.Action {
	if !command.Parsed.Has("inplace") {
		return nil
	}
	files := plan.Files{Paths: operands(command), Edits: true}
	// A single operand is the file, which is only formatted.
	if len(files.Paths) > 1 {
		files.Paths = afterScript(command)
	}
	return change(plan.Write, command, files)
}

// editedByAwk follows GNU awk's `-i inplace`.
func editedByAwk(command *plan.Command) []plan.Action {
	isInPlace := func(library argv.Word) bool {
		return strings.TrimSuffix(path.Base(library.Text), ".awk") == "inplace"
	}
	if !slices.ContainsFunc(command.Parsed.Values("include"), isInPlace) {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(afterScript(command)), func(word argv.Word) bool {
		_, _, isAssignment := word.Assignment()
		return isAssignment
	})
	return change(plan.Write, command, plan.Files{Paths: files, Edits: true, ReplacesLinks: true})
}

// isAwkComplete goes by the look of the program: after a print, > and | may send the output elsewhere.
func isAwkComplete(command *plan.Command) bool {
	parsed := command.Parsed
	if parsed.Has("script") || len(parsed.Operands) == 0 || parsed.Operands[0].Opaque() {
		return false
	}
	program := parsed.Operands[0].Text
	_, afterPrint, _ := strings.Cut(program, "print")
	runsCommands := strings.Contains(program, "system") || strings.Contains(program, "getline")
	return !runsCommands && !strings.ContainsAny(strings.NewReplacer("||", "", ">=", "").Replace(afterPrint), ">|")
}
