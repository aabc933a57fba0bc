// Package cmdexe reads a command line of cmd.exe into a plan. It does not follow batch files.
package cmdexe

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/launch"
	"guard/guard/internal/plan"
	"guard/guard/internal/planner"
)

type reader struct {
	planner *planner.Planner
	streams plan.Streams
	// lineStart is the state in which the line began. cmd.exe expands %NAME% before it runs any part of a line.
	lineStart planner.State
	// loopVariables are those of the enclosing for loops, such as "%f".
	loopVariables []string
}

// Read plans a command line that a cmd.exe of its own runs.
func Read(building *planner.Planner, source string, at planner.State, streams plan.Streams) planner.Result {
	if !building.Spend(4*len(source) + 16*planner.WordCost) {
		return planner.Asks(at)
	}
	steps, err := parse(source)
	if err != nil {
		building.Fail(err)
	}
	reading := reader{planner: building, streams: streams, lineStart: at}
	return reading.steps(steps, at)
}

func (r *reader) steps(steps []step, at planner.State) planner.Result {
	result := planner.Succeeds(at)
	for _, next := range steps {
		switch next.operator {
		case "&&":
			right := r.step(next, result.OK)
			result = planner.Result{OK: right.OK, Failed: planner.Either(right.Failed, result.Failed)}
		case "||":
			right := r.step(next, result.Failed)
			result = planner.Result{OK: planner.Expected(result.OK, right.OK), Failed: right.Failed}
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

func (r *reader) step(next step, at planner.State) planner.Result {
	defer r.planner.Leave()
	if !r.planner.Enter() {
		return planner.Asks(at)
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
	return r.command(r.expand(next.words, at), next.source, at)
}

func (r *reader) ifStep(next step, at planner.State) planner.Result {
	// A variable that is tested is no longer taken for empty.
	if len(next.words) == 3 && next.words[1] == "defined" {
		if _, isSet := r.planner.WindowsVariable(next.words[2], r.lineStart); !isSet {
			r.lineStart.Variables = r.lineStart.Variables.Forget(next.words[2])
		}
	}
	return r.steps(next.body, at.Unsure()).Or(r.steps(next.otherwise, at.Unsure()))
}

// forStep follows a loop over names. With /f, /l or /r, its values are unknown.
func (r *reader) forStep(next step, at planner.State) planner.Result {
	if len(next.words) < 3 {
		return planner.MayFail(at, at)
	}
	items := asPaths(r.expand(next.items, at))
	options := strings.Join(next.words[1:len(next.words)-2], "")
	if options != "" && !strings.EqualFold(options, "/d") {
		items = argv.UnknownWords()
	}
	name := "%" + strings.TrimLeft(next.words[len(next.words)-2], "%")
	outer := r.loopVariables
	r.loopVariables = append(slices.Clip(outer), name)
	defer func() { r.loopVariables = outer }()
	return r.planner.ForEach(name, items, at, func(from planner.State) planner.Result { return r.steps(next.body, from) })
}

func (r *reader) redirect(next step, at planner.State) planner.State {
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
		files.Empties = len(next.words) > 0 && slices.Contains([]string{"echo", "type"}, strings.ToLower(next.words[0]))
		at = r.planner.ChangeFiles(at.Shell(next.source), kind, files, at)
	}
	return at
}

// expand replaces variables and removes quotes.
func (r *reader) expand(written []string, at planner.State) (words []argv.Word) {
	for _, text := range written {
		text = r.withVariables(text, at)
		if !r.planner.Spend(len(text) + planner.WordCost) {
			return nil
		}
		words = append(words, argv.Word{Text: strings.ReplaceAll(text, `"`, "")})
	}
	return words
}

func (r *reader) withVariables(text string, at planner.State) string {
	var expanded strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		expanded.WriteString(before)
		if !found || !r.planner.Spend(planner.WordCost) {
			return expanded.String()
		}
		value, rest := r.variable(after, at)
		r.planner.Spend(len(value))
		expanded.WriteString(value)
		text = rest
	}
}

// variable reads what follows a percent sign.
func (r *reader) variable(text string, at planner.State) (value, rest string) {
	name, rest, isClosed := strings.Cut(text, "%")
	isName := isClosed && len(name) > 1 && argv.IsVariableName(name)
	for _, loopVariable := range r.loopVariables {
		after, found := strings.CutPrefix(strings.TrimLeft(text, "%~"), loopVariable[1:])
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

func (r *reader) command(words []argv.Word, source string, at planner.State) planner.Result {
	for len(words) > 0 && strings.EqualFold(words[0].Text, "call") {
		words = words[1:]
	}
	if len(words) == 0 {
		return planner.Succeeds(at)
	}
	words = splitBuiltIn(words)
	read := builtInNamed(words[0].Text)
	if read == nil {
		return r.planner.Run(at.Command(launch.FromWindows(words), source, r.streams), at, nil)
	}
	command := at.Command(words, source, r.streams)
	command.IsBuiltIn = true
	return r.planner.Run(command, at, func(_ *plan.Command, started planner.State) (planner.Result, bool) {
		return read(&builtInCall{planner: r.planner, command: command, before: at, at: started}), true
	})
}
