package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

// maxFolderDepth bounds the search upward for a policy or a repository: a deeper folder is unknown.
const maxFolderDepth = 64

// builtin follows the commands that change the shell's own state.
func (w *walker) builtin(command *Command) (output string, handled bool) {
	args := command.Args
	switch command.Name {
	case "cd", "chdir", "Set-Location":
		w.changeDir(args)
	case "pushd":
		w.set(dirStack, append(argv.Words(w.text("PWD")), w.elements(dirStack)...)...)
		if w.spend(wordCost * len(w.values[dirStack])); len(args) == 0 {
			args = unknownValue()
		}
		w.changeDir(args)
	case "popd":
		stack := w.elements(dirStack)
		w.setPath("PWD", argv.Resolve("", stack[0].Text))
		if len(stack) > 1 {
			w.set(dirStack, stack[1:]...)
		}
	case "eval":
		return w.script(strings.Join(argv.Texts(argv.Syntax{Leading: true}.Parse(args).Operands), " "), command.streams()), true
	case "trap":
		if operands := (argv.Syntax{Leading: true}).Parse(args).Operands; len(operands) > 1 {
			// The handler runs later, in whatever directory the script has reached.
			w.isolated(func() {
				w.forget("PWD")
				w.script(operands[0].Text, streams{stdin: argv.Unknown})
			})
		}
	case "read", "unset", "mapfile", "readarray", "getopts", "printf":
		if command.Name == "printf" && (len(args) == 0 || args[0].Text != "-v") {
			return "", false
		}
		for _, word := range args {
			if syntax.ValidName(word.Text) {
				w.forget(word.Text)
			}
		}
		if command.Name == "read" && command.Stdin == ChangedFiles && len(args) > 0 {
			w.set(args[len(args)-1].Text, argv.Word{Text: ChangedFiles})
		}
	case "shift":
		if current := w.elements(positionals); len(args) == 0 && len(current) > 0 && current[0].Known() {
			w.set(positionals, current[1:]...)
		} else {
			w.forget(positionals)
		}
	case "set":
		if parsed := (argv.Syntax{Options: "o=", Leading: true}).Parse(args); len(parsed.Operands) > 0 && !strings.HasPrefix(parsed.Operands[0].Text, "+") {
			w.set(positionals, parsed.Operands...)
		}
	default:
		return "", false
	}
	return argv.Unknown, true
}

func (w *walker) changeDir(args []argv.Word) {
	target := argv.Word{Text: w.text("HOME")}
	if operands := (argv.Syntax{Leading: true}).Parse(args).Operands; len(operands) > 0 {
		target = operands[0]
	}
	switch {
	case target.Text == "":
		return
	case target.Text == "-":
		target.Text = w.text("OLDPWD")
	case target.Glob || target.Text[0] == '+':
		target.Text = argv.Unknown
	}
	previous := w.dir()
	w.spend(len(previous))
	w.setPath("OLDPWD", previous)
	next := argv.Resolve(previous, target.Text)
	if strings.Count(next, "/") > maxFolderDepth {
		next = ""
	}
	w.setPath("PWD", next)
}

// knownOutput returns what a command prints, for the few whose output follows from the line itself.
func knownOutput(command *Command) string {
	args := command.Args
	output := ""
	switch command.Name {
	case "echo":
		return echoed(args)
	case "printf":
		return printed(args)
	case "cat":
		if len(args) == 0 {
			return command.Stdin
		}
	case "pwd":
		output = command.Dir
	case "which":
		if len(args) == 1 {
			output = args[0].Text
		}
	case "realpath", "dirname":
		if len(args) == 1 && !args[0].Glob {
			if output = argv.Resolve(command.Dir, args[0].Text); output != "" && command.Name == "dirname" {
				output = path.Dir(output)
			}
		}
	case "git":
		output = gitOutput(command)
	}
	if output == "" {
		return argv.Unknown
	}
	return output
}

func echoed(args []argv.Word) string {
	escapes := false
	for len(args) > 0 && len(args[0].Text) > 1 && args[0].Text[0] == '-' && strings.Trim(args[0].Text[1:], "neE") == "" {
		escapes = escapes || strings.Contains(args[0].Text, "e")
		args = args[1:]
	}
	text := strings.Join(argv.Texts(args), " ") + "\n"
	if escapes {
		return interpretEscapes(text)
	}
	return text
}

func printed(args []argv.Word) string {
	switch {
	case len(args) == 1 && !strings.Contains(args[0].Text, "%"):
		return interpretEscapes(args[0].Text)
	case len(args) > 1 && (args[0].Text == `%s\n` || args[0].Text == "%s" && len(args) == 2):
		return strings.Join(argv.Texts(args[1:]), "\n") + "\n"
	}
	return argv.Unknown
}
