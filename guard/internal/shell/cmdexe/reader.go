// Package cmdexe reads a command line of cmd.exe into a plan. It does not follow batch files.
package cmdexe

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs"
	"guard/guard/internal/shell"
	"guard/guard/internal/shell/winshell"
	"guard/internal/textfmt"
)

type reader struct {
	planner *shell.Planner
	streams plan.Streams
	// lineStart is the state in which the line began. cmd.exe expands %NAME% before it runs any part of a line.
	lineStart shell.State
	// loopVariables are those of the enclosing for loops, such as "%f".
	loopVariables []string
}

// Read plans a command line that a cmd.exe of its own runs.
func Read(building *shell.Planner, source string, at shell.State, streams plan.Streams) shell.Result {
	if !building.Spend(4*len(source) + 16*shell.WordCost) {
		return shell.Asks(at)
	}
	steps, err := parse(textfmt.TrimBOM(source))
	if err != nil {
		building.Fail(err)
	}
	reading := reader{planner: building, streams: streams, lineStart: at}
	return reading.steps(steps, at)
}

func (r *reader) steps(steps []step, at shell.State) shell.Result {
	result := shell.Succeeds(at)
	for i, next := range steps {
		switch next.operator {
		case "&&":
			right := r.step(next, result.OK)
			result = shell.Result{OK: right.OK, Failed: shell.Either(right.Failed, result.Failed)}
		case "||":
			right := r.step(next, result.Failed)
			result = shell.Result{OK: shell.Expected(result.OK, right.OK), Failed: right.Failed}
		case "|":
			start := result.Next(at)
			outer := r.streams
			r.streams.Stdin = r.echoed(steps[i-1], start)
			r.streams.PipedFrom = r.planner.LastCommand()
			result = r.step(next, start)
			r.streams = outer
		default:
			start := result.Next(at)
			if next.startsLine {
				r.lineStart = start
			}
			result = r.step(next, start)
		}
	}
	result.Output = argv.Unknown
	return result
}

// echoed returns what an echo prints, or a group of them. The output of anything else is unknown.
func (r *reader) echoed(by step, at shell.State) string {
	if len(by.words) > 0 && strings.EqualFold(by.words[0], "echo") {
		return strings.Join(argv.Texts(r.expand(by.words[1:], at)), " ") + "\n"
	}
	if len(by.words) > 0 || !r.planner.Spend(shell.WordCost*len(by.body)) {
		return argv.Unknown
	}
	var output strings.Builder
	for _, inner := range by.body {
		output.WriteString(r.echoed(inner, at))
	}
	return output.String()
}

func (r *reader) step(next step, at shell.State) shell.Result {
	defer r.planner.Leave()
	if !r.planner.Enter() {
		return shell.Asks(at)
	}
	at = r.redirect(next, at)
	if len(next.words) == 0 {
		return r.steps(next.body, at)
	}
	switch strings.ToLower(next.words[0]) {
	case "if":
		return r.ifStep(next, at)
	case "for":
		return r.forStep(next, at)
	}
	outer := r.streams
	defer func() { r.streams = outer }()
	r.streams.Reads = r.inputFiles(next, at)
	return r.command(r.expand(splitAtCommas(next.words), at), next.source, at)
}

// inputFiles returns the files that a step is fed by <.
func (r *reader) inputFiles(of step, at shell.State) (files []string) {
	for _, redirection := range of.redirections {
		if redirection.operator != "<" {
			continue
		}
		for _, file := range asPaths(r.expand([]string{redirection.target}, at)) {
			files = append(files, paths.Resolve(at.Dir, file.Text))
		}
	}
	return files
}

// splitAtCommas parts the arguments of a deletion where cmd.exe does: also at a comma or semicolon outside quotes.
func splitAtCommas(written []string) (words []string) {
	if !slices.Contains([]string{"rd", "rmdir", "del", "erase"}, strings.ToLower(written[0])) {
		return written
	}
	for _, word := range written {
		if strings.Contains(word, `"`) {
			words = append(words, word)
		} else {
			words = append(words, strings.FieldsFunc(word, func(char rune) bool { return char == ',' || char == ';' })...)
		}
	}
	return words
}

func (r *reader) redirect(next step, at shell.State) shell.State {
	for _, redirection := range next.redirections {
		target := asPaths(r.expand([]string{redirection.target}, at))
		if len(target) != 1 || strings.EqualFold(target[0].Text, "nul") {
			continue
		}
		kind := plan.Write
		if redirection.operator == "<" {
			kind = plan.Read
		}
		files := plan.Files{Paths: target, Appends: strings.HasSuffix(redirection.operator, ">>")}
		printsText := len(next.words) > 0 && slices.Contains([]string{"echo", "type"}, strings.ToLower(next.words[0]))
		files.Empties = printsText && kind == plan.Write && !files.Appends
		at = r.planner.ChangeFiles(at.Shell(next.source), kind, files, at)
	}
	return at
}

// expand replaces variables and removes quotes.
func (r *reader) expand(written []string, at shell.State) (words []argv.Word) {
	for _, text := range written {
		text = r.withVariables(text, at)
		if !r.planner.Spend(len(text) + shell.WordCost) {
			return nil
		}
		words = append(words, argv.Word{Text: strings.ReplaceAll(text, `"`, "")})
	}
	return words
}

func (r *reader) withVariables(text string, at shell.State) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		expanded.WriteString(before)
		if !found || !r.planner.Spend(shell.WordCost) {
			return expanded.String()
		}
		value, rest := r.variable(after, at)
		r.planner.Spend(len(value))
		expanded.WriteString(value)
		text = rest
	}
}

// variable reads what follows a percent sign.
func (r *reader) variable(text string, at shell.State) (value, rest string) {
	name, rest, isClosed := strings.Cut(text, "%")
	isName := isClosed && len(name) > 1 && argv.IsVariableName(name)
	for _, loopVariable := range r.loopVariables {
		// %~f drops the quotes, and %~ff gives the whole path of the same file.
		bare := strings.TrimLeft(text, "%")
		after, found := strings.CutPrefix(bare, "~f"+loopVariable[1:])
		if !found {
			after, found = strings.CutPrefix(strings.TrimPrefix(bare, "~"), loopVariable[1:])
		}
		if found && !isName {
			return at.Variables.Text(loopVariable), after
		}
	}
	switch {
	case strings.HasPrefix(name, "~"):
		return argv.Unknown, text
	case !isClosed || name == "":
		return "%", text
	case strings.EqualFold(name, "CD"):
		return r.lineStart.WorkingDir(), rest
	}
	value, isSet := r.planner.WindowsVariable(name, r.lineStart)
	if !isSet && argv.IsVariableName(name) {
		value = argv.Inherited(name, true)
	}
	return value, rest
}

func (r *reader) command(words []argv.Word, source string, at shell.State) shell.Result {
	for len(words) > 0 && strings.EqualFold(words[0].Text, "call") {
		words = words[1:]
	}
	if len(words) == 0 {
		return shell.Succeeds(at)
	}
	if strings.EqualFold(words[0].Text, "start") {
		return r.planner.Subshell(at, func() shell.Result { return r.start(words[1:], source, at) })
	}
	words = splitBuiltIn(words)
	read := builtInNamed(words[0].Text)
	if read == nil {
		return winshell.Run(r.planner, at.Command(programs.FromWindows(words), source, r.streams), at)
	}
	command := at.Command(words, source, r.streams)
	command.IsBuiltIn = true
	return r.planner.Run(command, at, func(_ *plan.Command, started shell.State) (shell.Result, bool) {
		if slices.Contains(command.Args, argv.Word{Text: "/?"}) {
			return shell.Succeeds(started), true
		}
		return read(&builtInCall{planner: r.planner, command: command, before: at, at: started}), true
	})
}

// start reads the arguments of `start ["title"] [switches] command`.
func (r *reader) start(words []argv.Word, source string, at shell.State) shell.Result {
	defer r.planner.Leave()
	if !r.planner.Enter() {
		return shell.Asks(at)
	}
	// The first word in quotes is the window's title.
	hasTitle := len(words) > 0 && strings.Contains(source, `"`+words[0].Text+`"`)
	if hasTitle {
		words = words[1:]
	}
	for len(words) > 1 && strings.HasPrefix(words[0].Text, "/") {
		if strings.EqualFold(words[0].Text, "/d") {
			at.Dir = paths.Resolve(at.Dir, strings.ReplaceAll(words[1].Text, `\`, "/"))
			words = words[1:]
		}
		words = words[1:]
	}
	return r.command(words, source, at)
}
