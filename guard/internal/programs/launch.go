package programs

import (
	"path"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// Launch is something that a command starts: another command, or else a script.
type Launch struct {
	Command *plan.Command
	Script  Script
	// Dir is where it starts, or "" when that is unknown.
	Dir string
	// Env holds the NAME=value words that the launcher adds, and those that stand for a plan.EnvFile.
	Env []argv.Word
	// Unset names the variables that it takes away.
	Unset []argv.Word
	// OnlyWraps is set when the launcher always starts it, and does nothing else.
	OnlyWraps bool
	// SameShell is set for `command` and `builtin`, after which a cd lasts.
	SameShell bool
	// InContainer, InBackground and HasTimeLimit are as in plan.Origin.
	InContainer, InBackground, HasTimeLimit bool
	// Host is the machine on which it starts, when that is another one.
	Host string
	// Supply is as in plan.Origin.
	Supply *plan.Supply
}

// Script is source text for one of the readers.
type Script struct {
	Language plan.Language
	Source   string
	// Path is $0, for a script in a file.
	Path string
	// Args are $1 and onward.
	Args []argv.Word
	// ExitsOnError is set by `sh -e`.
	ExitsOnError bool
	// RefusesUnset is set by `sh -u`.
	RefusesUnset bool
}

// Launches returns what a command starts. All readers share it, so `sudo git …` is seen through in each language.
func Launches(command *plan.Command, disk world.World) []Launch {
	entry := entryOf(command.Name)
	var started []Launch
	if entry.wraps != nil {
		started = entry.wraps.launches(command, entry.options)
	} else if entry.starts != nil && !hasInlineCode(command) {
		started = entry.starts(command, disk)
	}
	for i := range started {
		if entry.supplies != nil && started[i].Host == "" {
			started[i].Supply = entry.supplies.to(started[i], command)
		}
	}
	return parsedLaunches(started)
}

// hasInlineCode reports whether a command is given code that Inside reads.
func hasInlineCode(command *plan.Command) bool {
	_, code := inlineCode(command)
	return code != "" && argv.WithoutNotes(code) != argv.Unknown
}

// parsedLaunches finishes the commands that an entry's function has made.
func parsedLaunches(started []Launch) []Launch {
	for i, launch := range started {
		if launch.Command != nil {
			parse(launch.Command)
			started[i].Dir = launch.Command.Dir
		}
	}
	return started
}

// Innermost reduces a command as a policy writes it ("npx wrangler deploy",
// "python scripts/x.py") to the form in which a plan holds every spelling of
// it. Wrappers stay: a rule about "sudo rm" is not a rule about rm.
func Innermost(words []argv.Word) (name, file string, args []argv.Word) {
	command := NewCommand(words, "", &plan.Command{Streams: plan.Streams{Stdin: argv.Unknown}})
	for entry := entryOf(command.Name); entry.isRunner; entry = entryOf(command.Name) {
		// No runner needs the disk to know what it starts.
		inner := parsedLaunches(entry.starts(command, nil))
		if len(inner) == 0 || inner[0].Command == nil || picksPackage(command) {
			break
		}
		command = inner[0].Command
	}
	return command.Name, command.File, command.Args
}

// NewCommand returns the command that words stand for in dir. It is written at the same place as outer.
func NewCommand(words []argv.Word, dir string, outer *plan.Command) *plan.Command {
	command := starts(outer, words, dir)[0].Command
	command.Via = nil
	parse(command)
	return command
}

// InLowerCase returns the command that a case-blind disk finds for one such as GIT or Rm.
func InLowerCase(command *plan.Command) *plan.Command {
	name := strings.ToLower(command.Name)
	if name == command.Name {
		return command
	}
	found := NewCommand(append(argv.Words(name), command.Args...), command.Dir, command)
	found.File = command.File
	found.Via = command.Via
	return found
}

// task returns a command that a runner starts, under a name that needs no reducing.
func task(name string, args []argv.Word, dir string, runner *plan.Command) *plan.Command {
	return &plan.Command{
		Name:       name,
		Args:       args,
		Dir:        dir,
		DirAssumed: runner.DirAssumed,
		ShellDir:   runner.ShellDir,
		Streams:    runner.Streams,
		Source:     runner.Source,
		Via:        runner,
	}
}

// ProgramName reduces the spellings of a program to one.
func ProgramName(word string) string {
	// zsh writes =rm for the program's whole path.
	name := path.Base(strings.ReplaceAll(strings.TrimPrefix(word, "="), `\`, "/"))
	extension := path.Ext(name)
	if strings.EqualFold(extension, ".exe") || strings.EqualFold(extension, ".cmd") {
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

// starts returns the launch of the command that words stand for, if there are any.
func starts(launcher *plan.Command, words []argv.Word, dir string) []Launch {
	if len(words) == 0 {
		return nil
	}
	inner := task(ProgramName(words[0].Text), words[1:], dir, launcher)
	if strings.Contains(words[0].Text, "/") {
		inner.File = words[0].Text
	}
	return []Launch{{Command: inner, Dir: dir}}
}

// startsFile is starts for an interpreter, whose first word is a path even without a slash.
func startsFile(launcher *plan.Command, words []argv.Word, dir string) []Launch {
	started := starts(launcher, words, dir)
	if started != nil {
		started[0].Command.File = words[0].Text
	}
	return started
}

// startsShell returns the launch of source text for sh.
func startsShell(source string, args []argv.Word, dir string) []Launch {
	return []Launch{{Script: Script{Language: plan.Bash, Source: source, Args: args}, Dir: dir}}
}

// scriptOnStdin returns the file from which an interpreter without operands gets its script, as in `sh < x.sh`.
func scriptOnStdin(command *plan.Command) []argv.Word {
	streams := command.Streams
	if len(streams.Reads) != 1 || streams.Stdin != argv.Unknown || command.File == streams.Reads[0] {
		return nil
	}
	return argv.Words(streams.Reads[0])
}

// movedBy applies a program's change-directory option to a folder.
func movedBy(parsed argv.Parsed, option, dir string) string {
	for _, value := range parsed.Values(option) {
		if value.Text != "" {
			dir = paths.Resolve(dir, value.Text)
		}
	}
	return dir
}
