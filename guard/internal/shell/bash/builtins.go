package bash

import (
	"slices"
	"strconv"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

// builtin follows the commands that change the shell's own state.
func (r *Reader) builtin(command *plan.Command, at shell.State) (shell.Result, bool) {
	args := command.Args
	switch command.Name {
	case "cd", "chdir", "Set-Location":
		return r.planner.ChangeDir(cdTarget(args, at), at), true
	case "pushd":
		if len(args) == 0 {
			args = argv.UnknownWords()
		}
		return r.planner.PushDir(cdTarget(args, at), at), true
	case "popd":
		return r.planner.PopDir(at), true
	case "exit":
		r.jumps++
		return r.planner.Jump(shell.Exit, withStatus(args, at)), true
	case "return":
		r.jumps++
		return r.planner.Jump(shell.Return, withStatus(args, at)), true
	case "break", "continue":
		r.jumps++
		return r.leaveLoop(command, at), true
	case "eval":
		return r.script(strings.Join(argv.Texts(operandsOf(args)), " "), at.Evaluating(command), command.Streams), true
	case "trap":
		r.trap(operandsOf(args), at.Evaluating(command))
		return shell.Succeeds(at), true
	case "getopts":
		return hasOptions(args, at).result(readInto(command, at)), true
	case "read", "mapfile", "readarray":
		return shell.Asks(readInto(command, at)), true
	case "printf":
		if len(args) < 2 || args[0].Text != "-v" {
			return shell.Result{}, false
		}
		at.Variables = at.Variables.Forget(args[1].Text)
		return shell.Succeeds(at), true
	case "unset":
		return shell.Succeeds(r.unset(args, at)), true
	case "shift":
		return shift(args, at), true
	case "true", "false", ":":
		return answerOf(command.Name != "false").result(at), true
	case "test":
		return withFound(testOfWords(args).result(at), fileTestsOf(args)), true
	case "[":
		words := args[:max(0, len(args)-1)]
		return withFound(testOfWords(words).result(at), fileTestsOf(words)), true
	case "source", ".":
		return r.planner.Source(command, at, func(script string, start shell.State) shell.Result {
			return r.script(script, start, command.Streams)
		})
	case "set":
		return shell.Succeeds(r.set(args, at)), true
	case "setopt", "unsetopt":
		return shell.Succeeds(r.set(asSetOptions(command), at)), true
	}
	return shell.Result{}, false
}

func operandsOf(args []argv.Word) []argv.Word { return argv.Syntax{Leading: true}.Parse(args).Operands }

func cdTarget(args []argv.Word, at shell.State) argv.Word {
	operands := operandsOf(args)
	if len(operands) == 0 {
		return argv.Word{Text: at.Variables.Text("HOME")}
	}
	switch target := operands[0]; {
	case target.Text == "":
		return argv.Word{Text: "."}
	case target.Text == "-":
		return argv.Word{Text: at.Variables.Text("OLDPWD")}
	case target.Text[0] == '+':
		return argv.Word{Text: argv.Unknown}
	}
	return operands[0]
}

// withStatus returns the result that `exit` or `return` hands on.
func withStatus(args []argv.Word, at shell.State) shell.Result {
	switch {
	case len(args) == 0 || !args[0].Known():
		return shell.Result{OK: at, Failed: at}
	case args[0].Text == "0":
		return shell.Succeeds(at)
	}
	return shell.Succeeds(at).Negated()
}

func (r *Reader) leaveLoop(command *plan.Command, at shell.State) shell.Result {
	if len(command.Args) > 0 && command.Args[0].Text != "1" {
		// `break 2` skips the rest of an outer loop too. That is not tracked, so nothing later is certain.
		r.planner.MayJump(shell.Exit)
	}
	if command.Name == "break" {
		return r.planner.Jump(shell.Break, shell.Succeeds(at))
	}
	return r.planner.Jump(shell.Continue, shell.Succeeds(at))
}

// trap reads a handler, which runs later, in whatever folder the script has reached.
func (r *Reader) trap(operands []argv.Word, at shell.State) {
	if len(operands) < 2 {
		return
	}
	later := at.Unsure()
	later.Dir = ""
	r.planner.Subshell(at, func() shell.Result {
		return r.script(operands[0].Text, later, plan.Streams{Stdin: argv.Unknown})
	})
}

// hasOptions answers getopts, which finds nothing when the script's first argument is no option.
func hasOptions(args []argv.Word, at shell.State) answer {
	given := at.Variables.Elements(shell.Arguments)
	if len(args) == 2 && (len(given) == 0 || isLiteral(given[0]) && !strings.HasPrefix(given[0].Text, "-")) {
		return no
	}
	return undecided
}

// readInto makes the variables unknown that a command fills from its input.
func readInto(command *plan.Command, at shell.State) shell.State {
	for _, word := range command.Args {
		if argv.IsVariableName(word.Text) {
			at.Variables = at.Variables.Forget(word.Text)
		}
	}
	if command.Name == "read" && plan.IsListing(command.Streams.Stdin) && len(command.Args) > 0 {
		last := command.Args[len(command.Args)-1].Text
		at.Variables = at.Variables.Set(last, argv.Word{Text: command.Streams.Stdin})
	}
	return at
}

func (r *Reader) unset(args []argv.Word, at shell.State) shell.State {
	parsed := argv.Syntax{Leading: true}.Parse(args)
	for _, name := range parsed.Operands {
		if parsed.Has("f") {
			delete(r.functions, name.Text)
		} else if argv.IsVariableName(name.Text) {
			at.Variables = at.Variables.Set(name.Text)
		}
	}
	return at
}

func shift(args []argv.Word, at shell.State) shell.Result {
	count := 1
	if len(args) > 0 {
		count, _ = strconv.Atoi(args[0].Text)
	}
	current := at.Variables.Elements(shell.Arguments)
	shifted := at
	switch {
	case count < 1 || !isCountable(current[:min(count, len(current))]):
		shifted.Variables = at.Variables.Forget(shell.Arguments)
		return shell.MayFail(at, shifted)
	case count > len(current):
		return no.result(at)
	}
	shifted.Variables = at.Variables.Set(shell.Arguments, current[count:]...)
	return shell.Succeeds(shifted)
}

// pipefail holds that option, as a variable that no script can assign.
const pipefail = "-pipefail"

func (r *Reader) set(args []argv.Word, at shell.State) shell.State {
	parsed := argv.Syntax{Options: "o=", Leading: true}.Parse(args)
	var named []string
	for _, option := range parsed.Values("o") {
		named = append(named, optionName(option))
	}
	if parsed.Has("e") || slices.Contains(named, "errexit") {
		at = r.planner.ExitOnError(at)
	}
	if parsed.Has("u") || slices.Contains(named, "nounset") {
		at = r.planner.RefuseUnset(at)
	}
	if slices.Contains(named, "pipefail") {
		at.Variables = at.Variables.Set(pipefail, argv.Word{Text: "on"})
	}
	if parsed.Has("a") || slices.Contains(named, "allexport") {
		at.Variables = at.Variables.ExportAll(true)
	}
	operands := parsed.Operands
	switch {
	case parsed.Separator < 0 && len(operands) > 0 && strings.HasPrefix(operands[0].Text, "+"):
		if strings.Contains(operands[0].Text, "e") || slices.Contains(operands, argv.Word{Text: "errexit"}) {
			at.ExitsOnError = false
		}
		if strings.Contains(operands[0].Text, "a") || slices.Contains(operands, argv.Word{Text: "allexport"}) {
			at.Variables = at.Variables.ExportAll(false)
		}
	case parsed.Separator >= 0 || len(operands) > 0:
		at.Variables = at.Variables.Set(shell.Arguments, operands...)
	}
	return at
}
