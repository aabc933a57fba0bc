package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

type function struct {
	body    *syntax.Stmt
	source  string
	running bool
}

func (w *walker) define(declaration *syntax.FuncDecl) {
	if declaration.Name == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]*function{}
	}
	w.functions[declaration.Name.Value] = &function{body: declaration.Body, source: w.source}
}

func (w *walker) callFunction(callee *function, args []argv.Word, io streams) string {
	outerSource, outerArgs := w.source, w.elements(positionals)
	callee.running, w.source = true, callee.source
	w.set(positionals, args...)
	output := w.statement(callee.body, io)
	w.set(positionals, outerArgs...)
	callee.running, w.source = false, outerSource
	return output
}

func (w *walker) call(statement *syntax.Stmt, call *syntax.CallExpr, io streams) string {
	words := w.fields(call.Args)
	site := &Site{Source: w.written(statement), ShellDir: w.dir(), Stdin: io.stdin, Reads: io.reads, Overwrites: io.overwrites, Captured: io.captured}
	w.spend(len(io.reads) + len(io.overwrites))
	var shadowed []binding
	for _, assignment := range call.Assigns {
		if assignment.Name != nil {
			w.assign(assignment)
			shadowed = append(shadowed, w.trail[len(w.trail)-1])
			site.Env = append(site.Env, assignment.Name.Value+"="+w.text(assignment.Name.Value))
		}
	}
	if len(words) == 0 {
		return ""
	}
	// A prefix assignment lasts for this command only.
	defer func() {
		for _, old := range shadowed {
			w.remember(old.name)
			w.restore(old)
		}
	}()
	if callee := w.functions[words[0].Text]; callee != nil && !callee.running {
		return w.callFunction(callee, words[1:], io)
	}
	return w.run(newCommand(words, w.dir(), site))
}

// written returns a statement's text without the bodies of its here-documents.
func (w *walker) written(statement *syntax.Stmt) string {
	end := statement.Cmd.End().Offset()
	for _, redirection := range statement.Redirs {
		end = max(end, redirection.Word.End().Offset())
	}
	end = min(end, uint(len(w.source)))
	return w.source[min(statement.Pos().Offset(), end):end]
}

func newCommand(words []argv.Word, dir string, site *Site) *Command {
	command := &Command{Name: programName(words[0].Text), Args: words[1:], Dir: dir, Site: site}
	if strings.Contains(words[0].Text, "/") {
		command.File = words[0].Text
	}
	if command.Name == "git" {
		followGitOptions(command)
	}
	return command
}

// programName reduces the spellings of a program to one.
func programName(word string) string {
	name := path.Base(strings.ReplaceAll(word, `\`, "/"))
	if extension := path.Ext(name); strings.EqualFold(extension, ".exe") || strings.EqualFold(extension, ".cmd") {
		name = strings.ToLower(strings.TrimSuffix(name, extension))
	}
	if !strings.HasPrefix(name, "p") {
		return name
	}
	switch unversioned := strings.TrimRight(name, "0123456789."); unversioned {
	case "python", "pip":
		return unversioned
	case "py", "pypy":
		return "python"
	}
	return name
}

// run records a command and follows whatever it starts.
func (w *walker) run(command *Command) string {
	defer w.leave()
	if !w.enter() || !w.spend(sizeOf(command.Args)) || strings.Contains(command.Name, argv.Unknown) {
		return argv.Unknown
	}
	_, command.InContainer = w.values[inContainer]
	w.line.Commands = append(w.line.Commands, command)
	if output, handled := w.builtin(command); handled {
		return output
	}
	output := knownOutput(command)
	for _, started := range launches(command) {
		output = w.start(command, started)
	}
	return output
}

func sizeOf(words []argv.Word) (size int) {
	for _, word := range words {
		size += len(word.Text) + 1
	}
	return size
}

func (w *walker) start(parent *Command, started launch) (output string) {
	body := func() {
		if started.inContainer {
			w.set(inContainer)
		}
		for _, word := range started.env {
			name, value, _ := assignmentIn(word)
			w.assignText(name, value)
			parent.Env = append(parent.Env, word.Text)
		}
		if started.command != nil {
			w.setPath("PWD", started.command.Dir)
			output = w.run(started.command)
			return
		}
		w.setPath("PWD", started.dir)
		w.set(positionals, started.args...)
		io := parent.streams()
		if started.script == parent.Stdin {
			io.stdin = argv.Unknown
		}
		output = w.script(started.script, io)
	}
	if started.sameShell {
		body()
	} else {
		w.isolated(body)
	}
	return output
}

func (s *Site) streams() streams {
	return streams{stdin: s.Stdin, reads: s.Reads, overwrites: s.Overwrites, captured: s.Captured}
}
