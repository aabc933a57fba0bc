package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

// maxIterations is how many values of a `for` loop are followed one by one.
const maxIterations = 64

// walker follows a script in execution order. Methods that run something
// return its output, which is argv.Unknown for nearly every program.
type walker struct {
	scope
	line      Line
	source    string
	functions map[string]*function
	onDisk    bool
	depth     int
	work      int
	// repeatedWork is the part of work spent on second and later iterations and on braces.
	repeatedWork int
	err          error
}

// streams is what a statement's input and output are connected to.
type streams struct {
	stdin             string
	reads, overwrites []string
	captured          bool
}

// enter reports whether a limit leaves room for one more level. Pair it with leave.
func (w *walker) enter() bool {
	if w.depth++; w.depth > maxDepth && w.err == nil {
		w.err = ErrTooDeep
	}
	return w.spend(wordCost)
}

func (w *walker) leave() { w.depth-- }

func (w *walker) spend(work int) bool {
	if w.work += work; w.work > maxWork && w.err == nil {
		w.err = ErrTooComplex
	}
	return w.err == nil
}

func (w *walker) script(source string, io streams) string {
	// Parsing is the dearest step per byte, so text that is parsed again pays more.
	if !w.spend(4*len(source) + 16*wordCost) {
		return argv.Unknown
	}
	statements, parsed, err := parse(source)
	if err != nil {
		w.err = err
		return argv.Unknown
	}
	outer := w.source
	w.source = parsed
	defer func() { w.source = outer }()
	return w.list(statements, io)
}

func (w *walker) list(statements []*syntax.Stmt, io streams) string {
	if len(statements) == 1 {
		return w.statement(statements[0], io)
	}
	for _, statement := range statements {
		dir, first := w.dir(), len(w.line.Commands)
		if w.statement(statement, io); w.failsToEnter(statement, first) {
			w.setPath("PWD", dir)
		}
	}
	return argv.Unknown
}

func (w *walker) statement(statement *syntax.Stmt, io streams) (output string) {
	defer w.leave()
	if !w.enter() || statement == nil {
		return argv.Unknown
	}
	io = w.redirect(statement.Redirs, io)
	if statement.Background || statement.Coprocess {
		w.isolated(func() { w.command(statement, io) })
		return argv.Unknown
	}
	return w.command(statement, io)
}

func (w *walker) command(statement *syntax.Stmt, io streams) string {
	output := argv.Unknown
	switch command := statement.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return w.call(statement, command, io)
	case *syntax.BinaryCmd:
		if isPipe(command) {
			return w.pipeline(command, io)
		}
		w.andOr(command, io)
	case *syntax.Block:
		return w.list(command.Stmts, io)
	case *syntax.Subshell:
		w.isolated(func() { output = w.list(command.Stmts, io) })
	case *syntax.IfClause:
		w.conditional(command, io)
	case *syntax.CaseClause:
		w.cases(command, io)
	case *syntax.WhileClause:
		w.list(command.Cond, io)
		w.maybe(func() { w.list(command.Do, io) })
	case *syntax.ForClause:
		w.loop(command, io)
	case *syntax.FuncDecl:
		w.define(command)
	case *syntax.DeclClause:
		w.declare(command)
	case *syntax.TimeClause:
		return w.statement(command.Stmt, io)
	case *syntax.CoprocClause:
		w.isolated(func() { w.statement(command.Stmt, io) })
	default:
		w.substitutionsIn(command)
	}
	return output
}

// literalName returns the program that a plain command names without quotes or expansions, or "".
func literalName(statement *syntax.Stmt) string {
	if call, plain := statement.Cmd.(*syntax.CallExpr); plain && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

func isPipe(command *syntax.BinaryCmd) bool {
	return command.Op == syntax.Pipe || command.Op == syntax.PipeAll
}

// chain unrolls `a && b && …` or `a | b | …`, whose tree is as deep as it is long.
func chain(last *syntax.BinaryCmd) []*syntax.BinaryCmd {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, binary := left.Cmd.(*syntax.BinaryCmd)
		if !binary || isPipe(link) != isPipe(last) || len(left.Redirs) > 0 {
			slices.Reverse(links)
			return links
		}
		links = append(links, link)
	}
}

func (w *walker) pipeline(last *syntax.BinaryCmd, io streams) (output string) {
	links := chain(last)
	// The stages from this one on have their output shown.
	shown := len(links)
	for shown > 0 && onlyShows(links[shown-1].Y) {
		shown--
	}
	w.isolated(func() {
		output = w.statement(links[0].X, streams{stdin: io.stdin, reads: io.reads, captured: io.captured || shown > 0})
	})
	for i, link := range links {
		stage := streams{stdin: output, captured: io.captured || shown > i+1}
		if link == last {
			stage.overwrites = io.overwrites
		}
		w.isolated(func() { output = w.statement(link.Y, stage) })
	}
	return output
}

func (w *walker) andOr(last *syntax.BinaryCmd, io streams) {
	links := chain(last)
	start := w.dir()
	w.statement(links[0].X, io)
	// What follows is judged in the folder that the line is meant to reach.
	var meant string
	defer func() { w.setPath("PWD", meant) }()
	w.maybe(func() {
		defer func() { meant = w.dir() }()
		for _, link := range links {
			if link.Op == syntax.AndStmt {
				w.statement(link.Y, io)
				continue
			}
			// The failure that leads here may have been a cd's.
			reached := w.dir()
			if reached != start {
				w.forget("PWD")
			}
			before := w.dir()
			w.maybe(func() { w.statement(link.Y, io) })
			if w.dir() == before {
				w.setPath("PWD", reached)
			}
		}
	})
}

func (w *walker) cases(clause *syntax.CaseClause, io streams) {
	w.join(clause.Word)
	branches := make([]func(), len(clause.Items))
	for i, item := range clause.Items {
		branches[i] = func() { w.list(item.Stmts, io) }
	}
	w.maybe(branches...)
}

func (w *walker) loop(clause *syntax.ForClause, io streams) {
	iteration, overWords := clause.Loop.(*syntax.WordIter)
	if !overWords {
		w.substitutionsIn(clause.Loop)
		w.maybe(func() { w.list(clause.Do, io) })
		return
	}
	values := w.fields(iteration.Items)
	if !iteration.InPos.IsValid() {
		values = w.elements(positionals)
	}
	w.maybe(func() {
		for i, value := range values {
			if i > 0 && (i >= maxIterations || w.repeatedWork > maxRepeatedWork) {
				return
			}
			work, repeated := w.work, w.repeatedWork
			w.set(iteration.Name.Value, value)
			w.list(clause.Do, io)
			if i > 0 {
				w.repeatedWork = repeated + w.work - work
			}
		}
	})
}

// substitutionsIn runs the command substitutions inside a node whose own value is of no interest.
func (w *walker) substitutionsIn(root syntax.Node) {
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst:
			w.substitute(node.Stmts)
			return false
		case *syntax.ProcSubst:
			w.substitute(node.Stmts)
			return false
		}
		if depth >= maxFrames && w.err == nil {
			w.err = ErrTooDeep
		}
		if !w.spend(1) {
			return false
		}
		depth++
		return true
	})
}
