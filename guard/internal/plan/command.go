package plan

import (
	"strings"

	"guard/guard/internal/plan/argv"
)

// The names of commands that are no program, but a task that a program runs.
const (
	// PackageScript is a script of package.json, whichever package manager runs it.
	PackageScript = "npm run"
	// MakeTarget is one target of a make command line, which may name several.
	MakeTarget = "make target"
)

// Language is the language of a command line or script.
type Language string

// The languages that have a reader. Bash stands for sh and zsh as well.
const (
	Bash       Language = "bash"
	PowerShell Language = "powershell"
	Cmd        Language = "cmd"
)

// Command is one program that would run.
type Command struct {
	// Name is the program without its folder, version or ".exe".
	Name string
	// File is the program's path as written, when it is a script or was run by path.
	File string
	Args []argv.Word
	// Parsed is Args as the program's entry reads them. For git it is what follows the subcommand.
	Parsed argv.Parsed
	// GitOptions are those before git's subcommand, at which Args starts.
	GitOptions argv.Parsed
	// Env holds the NAME=value entries that the line exports to it.
	Env []string
	// Unset names those of them that the line has unset. Unlike an empty one, a program may load these from a file.
	Unset []string
	// EnvFiles are those whose variables the line exports to it, as by `export $(cat .env)`. The latest is first.
	EnvFiles []EnvFile
	// IsBuiltIn is set for a command of PowerShell or cmd.exe itself, of which the plan shows all effects.
	IsBuiltIn bool
	// OnlyWraps is set for a program that does nothing but start what follows it in the plan.
	OnlyWraps bool

	// Dir is where it runs, or "" when that is unknown.
	Dir string
	// DirAssumed is set when Dir holds only if the commands before it succeed, as in `make && cd out; ls`.
	DirAssumed bool
	// TargetOfCd is the word that a cd was given, when a variable in it makes Dir unknown.
	TargetOfCd argv.Word
	// ShellDir is where the shell expands its globs, which options such as git's -C don't move.
	ShellDir string
	Streams  Streams

	// Source is the command as written, with its wrappers.
	Source string
	// Via is the wrapper, runner, interpreter or script that starts it.
	Via    *Command
	Origin *Origin

	// index is that of the action which runs it.
	index int
}

// Getenv returns a value that the line exports to the command.
func (c *Command) Getenv(name string) (value string, exported bool) {
	for _, entry := range c.Env {
		key, value, _ := strings.Cut(entry, "=")
		if key == name {
			return value, true
		}
	}
	return "", false
}

// Streams is what a command's input and output are connected to.
type Streams struct {
	// Stdin is the text that it is fed, or argv.Unknown.
	Stdin string
	// Reads and Overwrites are the files of its redirections, as absolute paths where the folder is known.
	Reads      []string
	Overwrites []string
	// Captured is set when the output goes to a file, a variable or a program that may not show it.
	Captured bool
	// PipedFrom is the last command of the stage before it in a pipeline, or nil.
	PipedFrom *Command
}

// Origin says where a command is written, and on which machine it runs.
type Origin struct {
	// Line is the command line that the agent sent. Some agents send several in one call.
	Line *Line
	// Script is the script that it is written in, or nil for a command of the line itself.
	Script *Script
	// WrittenBy is the command that was given its text, such as `sh -c` or ssh, or nil.
	WrittenBy *Command
	// InBackground is set when nothing waits for it to end.
	InBackground bool
	// HasTimeLimit is set when a program such as timeout will end it.
	HasTimeLimit bool
	// InContainer is set when it runs among other files than this machine's.
	InContainer bool
	// Host is the machine that ssh runs it on, as written. It is "" for this machine.
	Host string
	// Container is the command that enters the container, such as `docker exec`.
	Container *Command
	// Supply is what its wrappers add to its environment, or nil.
	Supply *Supply
}

// Supply is what a program such as dotenv or `railway run` gives to the command that it starts.
// The values are not part of a plan: they are looked up only if a rule asks where the command points.
type Supply struct {
	// Files are the .env files that it loads, the one that wins first. An unknown one is "".
	Files []string
	// IsFetched is set when the variables come from a service, which knows the set of them by Name.
	IsFetched bool
	Name      string
	// Platform says what Name is, such as "Heroku app", if that service also hosts what the variables point at.
	Platform string
}

// EnvFiles returns Files, also for no supply.
func (s *Supply) EnvFiles() []string {
	if s == nil {
		return nil
	}
	return s.Files
}

// HidesVariables reports whether any variable that the line does not set may come from a service.
func (s *Supply) HidesVariables() bool { return s != nil && s.IsFetched }

// IsLocal reports whether the command acts on this machine's files.
func (o *Origin) IsLocal() bool { return !o.InContainer && o.Host == "" }

// Line is one command line of a call.
type Line struct {
	Language Language
	// SetToOne lists the variables that the line really assigns the value 1. The override is one of them.
	SetToOne map[string]bool
	// unseen are the parts of the values that its files assign, such as a .env that it sources.
	unseen []string
}
