package shell

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"guard/guard/internal/argv"
)

// failsToEnter reports whether a statement, whose commands begin at first, is `cd DIR` or `cd DIR && …`
// for a folder that will not be there. The next statement then runs where the shell was.
func (w *walker) failsToEnter(statement *syntax.Stmt, first int) bool {
	const mostEarlier = 16
	// On Windows the shell has paths of its own, such as /c/Users.
	if !w.onDisk || runtime.GOOS == "windows" || first > mostEarlier || first == len(w.line.Commands) {
		return false
	}
	cd := w.line.Commands[first]
	if cd.Name != "cd" || len(cd.Args) != 1 || cd.Args[0].Glob || cd.Args[0].Text == "-" || !startsWithCall(statement) ||
		slices.ContainsFunc(w.line.Commands[:first], mayPrepare) {
		return false
	}
	target := argv.Resolve(cd.Dir, cd.Args[0].Text)
	_, err := os.Stat(target)
	return target != "" && errors.Is(err, fs.ErrNotExist)
}

// startsWithCall reports whether all of a statement depends on the success of a first, plain command.
func startsWithCall(statement *syntax.Stmt) bool {
	for {
		link, binary := statement.Cmd.(*syntax.BinaryCmd)
		if !binary || link.Op != syntax.AndStmt {
			return !statement.Negated && literalName(statement) == "cd"
		}
		statement = link.X
	}
}

// mayPrepare is false for the few commands that can neither make a folder nor, as `set -e` does, make a failure end the script.
func mayPrepare(command *Command) bool {
	return !slices.Contains([]string{"cd", "echo", "pwd", "ls", "cat"}, command.Name)
}
