// Package powershell reads PowerShell into a plan.
//
// The files parse_*.go turn text into a tree. In the others, each method takes the state in which
// a construct starts, and returns how it ends: one state for its success and one for its failure.
package powershell

import (
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/shell"
)

// values is what an expression or a command gives. $null is none.
type values = []argv.Word

// reader follows one PowerShell process.
type reader struct {
	planner *shell.Planner
	// cmdlets is the table of that name. Its functions lead back to it, which Go allows only through a field.
	cmdlets []cmdlet
	// functions are by their names in lower case.
	functions map[string]*block
	// running holds the blocks that are being read, so that one which calls itself is not followed forever.
	running map[*block]bool
	// objects holds the script blocks and hashtables that values stand for.
	objects []object
	// locals are the variables that the current function or block has assigned.
	locals map[string]bool
	// arrays are the variables that were last assigned an @(…), so that += adds an element.
	arrays map[string]bool
	// searches holds what each listing selects, by its text.
	searches map[string]search
	// allProcesses is the listing of the last Get-Process that names none.
	allProcesses string
	// itemVariables are those of the enclosing loops over values, and those that such a loop assigns.
	itemVariables []string
	// testedPaths are those of the last Test-Path.
	testedPaths values
	lastProgram *plan.Command
	// output collects what statements give. It is nil where that is only shown.
	output *values
	// isHidden is set when the agent may not see what a program prints.
	isHidden bool
}

// Read plans a script that a PowerShell of its own runs.
func Read(building *shell.Planner, source string, at shell.State, streams plan.Streams) shell.Result {
	reading := &reader{
		planner:   building,
		cmdlets:   cmdlets,
		functions: map[string]*block{},
		running:   map[*block]bool{},
		arrays:    map[string]bool{},
		searches:  map[string]search{},
		isHidden:  streams.Captured,
	}
	given := argumentsOf(at.Variables.Elements(shell.Arguments))
	return reading.invoke(reading.parsed(source), given, at)
}

func (r *reader) parsed(source string) *block {
	// Parsing is the dearest step per byte, so text that is parsed again pays more.
	if !r.planner.Spend(4*len(source) + 16*shell.WordCost) {
		return &block{}
	}
	script, err := parse(source)
	if err != nil {
		r.planner.Fail(err)
	}
	return script
}

// list reads statements that run one after another.
func (r *reader) list(statements []node, at shell.State) shell.Result {
	result := shell.Succeeds(at)
	for i, statement := range statements {
		start := at
		if i > 0 {
			start = result.Next(at)
		}
		result = r.statement(statement, start)
	}
	return result
}

func (r *reader) statement(statement node, at shell.State) shell.Result {
	defer r.planner.Leave()
	if !r.planner.Enter() {
		return shell.Asks(at)
	}
	if at.IsSkipped() {
		return shell.Succeeds(at)
	}
	switch statement := statement.(type) {
	case *pipeline:
		return r.pipeline(statement, at)
	case *chain:
		return r.chain(statement, at)
	case *assignment:
		return r.assignment(statement, at)
	case *ifStatement:
		return r.vaguely(func() shell.Result { return r.ifStatement(statement, at) })
	case *switchStatement:
		return r.vaguely(func() shell.Result { return r.switchStatement(statement, at) })
	case *loop:
		return r.vaguely(func() shell.Result { return r.loop(statement, at) })
	case *forEach:
		evaluating := r.evaluation(at)
		items := evaluating.of(statement.values)
		return r.forEach(statement.variable, items, statement.body, evaluating.at)
	case *tryStatement:
		return r.tryStatement(statement, at)
	case *jump:
		return r.jump(statement, at)
	case *function:
		r.functions[strings.ToLower(statement.name)] = statement.body
	}
	return shell.Succeeds(at)
}

// emit adds values to the output.
func (r *reader) emit(given ...argv.Word) {
	if r.output != nil && r.planner.Spend(shell.WordCost*len(given)) {
		*r.output = append(*r.output, given...)
	}
}

// capture reads a construct, and returns its output in place of passing it on.
func (r *reader) capture(isHidden bool, construct func() shell.Result) (values, shell.Result) {
	var captured values
	outer, wasHidden := r.output, r.isHidden
	r.output, r.isHidden = &captured, isHidden || wasHidden
	result := construct()
	r.output, r.isHidden = outer, wasHidden
	return captured, result
}

// vaguely reads a construct of which only some parts run. If any of them has output, the whole is unknown.
func (r *reader) vaguely(construct func() shell.Result) shell.Result {
	captured, result := r.capture(false, construct)
	if len(captured) > 0 {
		r.emit(argv.UnknownWords()...)
	}
	return result
}
