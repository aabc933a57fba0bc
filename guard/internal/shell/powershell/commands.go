package powershell

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
	"guard/guard/internal/shell"
	"guard/guard/internal/shell/winshell"
)

// call is one command of a pipeline, with its arguments worked out.
type call struct {
	// name is as it is written.
	name      string
	arguments []given
	source    string
	streams   plan.Streams
	// input is what the stage before gives, if isPiped.
	input   values
	isPiped bool
	// feeder is the program of the stage before, if that is one.
	feeder *plan.Command
	// after is the command as which the stage before was planned, also if that is a cmdlet.
	after *plan.Command
}

// pipeline reads `a | b | …`. Unlike in bash, every stage runs in the shell itself.
func (r *reader) pipeline(line *pipeline, at shell.State) shell.Result {
	last := len(line.stages) - 1
	// From this stage on, the output reaches the end of the pipeline whole.
	firstShown := last
	for firstShown > 0 && r.onlyShows(line.stages[firstShown]) {
		firstShown--
	}
	var input values
	var feeder *plan.Command
	var result shell.Result
	start := at
	for i, stage := range line.stages {
		if i > 0 {
			start = result.Next(at)
		}
		piped := call{source: stage.source, input: input, isPiped: i > 0, feeder: feeder}
		if before := r.planner.LastCommand(); i > 0 && before != nil && before.Source == line.stages[i-1].source {
			piped.after = before
		}
		input, result = r.capture(i < firstShown, func() shell.Result { return r.stage(stage, piped, start) })
		feeder = nil
		if r.lastProgram != nil && r.lastProgram.Source == stage.source {
			feeder = r.lastProgram
		}
	}
	r.emit(input...)
	if last > 0 {
		result.Failed = shell.Either(result.Failed, shell.MayFail(at, at).Failed)
	}
	return result
}

// onlyShows recognises a stage that prints whole lines of its input.
func (r *reader) onlyShows(of *stage) bool {
	name, _, _ := strings.Cut(of.source, " ")
	shows := []string{
		"Select-Object", "Sort-Object", "Select-String", "Out-String", "Out-Host", "Write-Host", "Tee-Object",
	}
	return of.redirections == nil && slices.Contains(shows, r.cmdletNamed(name).name)
}

func (r *reader) stage(written *stage, called call, at shell.State) shell.Result {
	evaluating := r.evaluation(at)
	var name values
	if written.name != nil {
		name = evaluating.of(written.name)
		called.name = joined(name)
		called.arguments = evaluating.arguments(written.arguments)
	}
	overwrites, diverts := evaluating.redirect(written)
	called.streams = plan.Streams{Stdin: argv.Unknown, Overwrites: overwrites, Captured: r.isHidden || diverts}
	called.streams.PipedFrom = called.after
	if called.isPiped && len(called.input) > 0 {
		called.streams.Stdin = strings.Join(argv.Texts(called.input), "\n") + "\n"
	}
	output, result := r.capture(diverts, func() shell.Result {
		if written.name == nil {
			r.emit(evaluating.of(written.expression)...)
			return shell.Succeeds(evaluating.at)
		}
		return r.call(called, r.objectOf(name).code, written.isDotSourced, evaluating.at)
	})
	if !diverts {
		r.emit(output...)
	}
	return result
}

// call reads a script block, a function, a cmdlet or a program. code is nil unless the name stands for a block.
func (r *reader) call(called call, code *block, isDotSourced bool, at shell.State) shell.Result {
	if defined := r.functions[strings.ToLower(called.name)]; defined != nil && !r.running[defined] {
		code = defined
	}
	if code != nil && called.isPiped {
		at.Variables = at.Variables.Forget(currentItem)
	}
	switch {
	case code != nil && isDotSourced:
		return r.invokeInScope(code, called.arguments, at)
	case code != nil:
		return r.invoke(code, called.arguments, at)
	case isDotSourced:
		return r.dotSource(called, at)
	}
	if known := r.cmdletNamed(called.name); known.name != "" {
		return r.cmdlet(known, called, at)
	}
	words := append(argv.Words(called.name), r.wordsOf(called.arguments)...)
	// `NAME=value program` is bash, and fails. It is judged as it was meant, but sets no override.
	for len(words) > 1 && isAssignment(words[0]) {
		words = words[1:]
	}
	if !isWindowsShell(words[0].Text) {
		at = r.blocksIn(called.arguments, at)
	}
	return r.program(words, called, at)
}

func isAssignment(word argv.Word) bool {
	_, _, is := word.Assignment()
	return is
}

func isWindowsShell(name string) bool {
	return programs.IsWindowsShell(programs.ProgramName(strings.ToLower(name)))
}

// blocksIn reads the script blocks that a command is given, and that it may run.
func (r *reader) blocksIn(arguments []given, at shell.State) shell.State {
	for _, argument := range arguments {
		if code := r.objectOf(argument.value).code; code != nil {
			inside := at.Unsure()
			inside.Variables = inside.Variables.Forget(currentItem)
			_, ran := r.capture(true, func() shell.Result {
				return r.planner.Subshell(at, func() shell.Result { return r.invoke(code, nil, inside) })
			})
			at = shell.Succeeds(at).Or(ran).Next(at)
		}
	}
	return at
}

// wordsOf returns arguments as a program gets them.
func (r *reader) wordsOf(arguments []given) (words values) {
	for _, argument := range arguments {
		value := argument.value
		if code := r.objectOf(value).code; code != nil {
			value = argv.Words(code.source)
		}
		if argument.hasCommas {
			value = argv.Words(strings.Join(argv.Texts(value), ","))
		}
		switch {
		case argument.parameter == "":
			words = append(words, value...)
		case argument.hasValue:
			words = append(words, argv.Word{Text: "-" + argument.parameter + ":" + joined(value)})
		default:
			words = append(words, argv.Word{Text: "-" + argument.parameter})
		}
	}
	return words
}

func (r *reader) program(words values, called call, at shell.State) shell.Result {
	words = programs.FromWindows(words)
	for i, word := range words {
		words[i].Text = expandTilde(word.Text, at)
	}
	command := at.Command(words, called.source, called.streams)
	result := winshell.Run(r.planner, command, at)
	r.lastProgram = command
	for line := range strings.Lines(result.Output) {
		r.emit(argv.Word{Text: strings.TrimSuffix(line, "\n")})
	}
	return result
}

// dotSource reads `. .\file.ps1`. A file that can't be read may set any variable.
func (r *reader) dotSource(called call, at shell.State) shell.Result {
	words := append(argv.Words("source", slashed(called.name)), r.wordsOf(called.arguments)...)
	at.Variables = at.Variables.TrustAll()
	read := func(source string, start shell.State) shell.Result {
		return r.invokeInScope(r.parsed(source), called.arguments, start)
	}
	command := at.Command(words, called.source, called.streams)
	return r.planner.Run(command, at, func(command *plan.Command, started shell.State) (shell.Result, bool) {
		return r.planner.Source(command, started, read)
	})
}
