package programs

import (
	"path"
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// This file holds the questions that other packages put to a command's entry. launch.go has those on what it starts.

// FileChanges returns what a program does to the files that its arguments name.
func FileChanges(command *plan.Command) []plan.Action {
	changes := entryOf(command.Name).changes
	if changes == nil || command.Parsed.Has("help", "version") {
		return nil
	}
	return changes(command)
}

// Created returns the files or folders that a program such as touch or mkdir makes if they are missing.
func Created(command *plan.Command) []argv.Word {
	if entryOf(command.Name).creates == world.Missing || command.IsBuiltIn {
		return nil
	}
	return operands(command)
}

// CreatesFolders reports whether what Created returns are folders.
func CreatesFolders(command *plan.Command) bool { return entryOf(command.Name).creates == world.Folder }

// MayMakeFolders is false for the programs after which a missing folder is surely still missing.
func MayMakeFolders(command *plan.Command) bool {
	return !IsQuestion(command) && !entryOf(command.Name).makesNoFolder.holds(command)
}

// IsUnderstood reports whether a program writes nothing, or only what FileChanges and Created show.
func IsUnderstood(command *plan.Command) bool {
	// ./test is a script of the project, whatever /usr/bin/test does.
	isInBin := paths.Resolve("", command.File) != "" && path.Base(path.Dir(command.File)) == "bin"
	return command.IsBuiltIn || (command.File == "" || isInBin) && entryOf(command.Name).complete.holds(command)
}

// SymbolicLink returns the link that a program makes and what it leads to, or two empty texts.
func SymbolicLink(command *plan.Command, disk world.World) (link, target string) {
	if makes := entryOf(command.Name).link; makes != nil {
		return makes(command, disk)
	}
	return "", ""
}

// MirrorOf recognises `rsync --delete` and its likes between two known folders.
func MirrorOf(command *plan.Command) (mirror Mirror, isMirror bool) {
	if of := entryOf(command.Name).mirror; of != nil {
		mirror = of(command)
	}
	return mirror, mirror.source != "" && mirror.destination != ""
}

// FilesRead returns the files whose content a program reads because its arguments name them, and whether
// it prints that content. What a program opens of its own accord, such as its configuration, is not known.
func FilesRead(command *plan.Command) (files []argv.Word, prints bool) {
	entry := entryOf(command.Name)
	if entry.reads == nil {
		return nil, false
	}
	return entry.reads(command), entry.shows.holds(command)
}

// IsFilter reports whether a program prints whole lines of its input, as a stage of a pipeline.
func IsFilter(command *plan.Command) bool { return entryOf(command.Name).filters.holds(command) }

// Output returns what a command prints, for the few whose output follows from the line. Otherwise it is argv.Unknown.
func Output(command *plan.Command, disk world.World) string {
	if file, found := envFilePrinted(command); found {
		return file.Text()
	}
	switch entry := entryOf(command.Name); {
	case entry.narrows != nil && plan.IsProcessListing(command.Streams.Stdin):
		return pickedProcesses(command, disk)
	case entry.prints != nil:
		return entry.prints(command, disk)
	case entry.lists != 0:
		return plan.Listing{Command: command}.Text()
	}
	return argv.Unknown
}

// Lister says how a program picks the names that it lists.
type Lister int

// The listers. The zero value is for any other program.
const (
	LikeFind Lister = iota + 1
	LikeLs
)

// ListerOf returns how a program picks the names that it lists.
func ListerOf(command *plan.Command) Lister { return entryOf(command.Name).lists }

// IsShell reports whether a program's name is that of a shell such as bash.
func IsShell(name string) bool { return entryOf(name).isShell }

// IsQuestion reports whether a program's failure is an answer, and as much expected as its success.
func IsQuestion(command *plan.Command) bool { return entryOf(command.Name).asks.holds(command) }

// PathAskedFor returns the one path that `ls` or `stat` looks for, and so has found if it succeeds.
// A longer list is a listing, not a test, and gives "" as any other program does.
func PathAskedFor(command *plan.Command) string {
	files := operands(command)
	if !entryOf(command.Name).looksUp || command.Parsed.Has("help", "version") || len(files) != 1 || files[0].Glob {
		return ""
	}
	return files[0].Text
}

// RunsRecipe reports whether a command runs something that the project defines for a task runner.
func RunsRecipe(command *plan.Command) bool { return entryOf(command.Name).runsRecipe.holds(command) }

// VariableOnLine returns the value that the line gives a variable for a command, as an argument or by exporting it.
func VariableOnLine(command *plan.Command, name string) (value string, isGiven bool) {
	if entryOf(command.Name).takesVariables {
		for _, arg := range slices.Backward(command.Args) {
			value, isGiven = strings.CutPrefix(arg.Text, name+"=")
			if isGiven {
				return value, true
			}
		}
	}
	return command.Getenv(name)
}

// SwitchesBranch reports whether a program has git check out a branch that the line does not name.
func SwitchesBranch(command *plan.Command) bool {
	return entryOf(command.Name).switchesBranch.holds(command)
}

// SQLOnFile returns the file that a program such as sqlite3 opens for writing, and the SQL that the line gives it.
func SQLOnFile(command *plan.Command) (file argv.Word, sql string, opens bool) {
	if read := entryOf(command.Name).sql; read != nil {
		return read(command)
	}
	return argv.Word{}, "", false
}
