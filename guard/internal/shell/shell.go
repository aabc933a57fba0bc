// Package shell finds every command that a command line would run. It works
// from the syntax tree and executes nothing. What can't be known stays unknown.
package shell

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// The limits that keep analysis linear in the size of the input.
const (
	MaxLength = 1 << 20
	// maxDepth bounds nested constructs, nested shells and chained wrappers.
	maxDepth = 200
	// maxWork bounds the bytes and words that expansion may produce in all.
	maxWork = 48 << 20
	// wordCost is the work charged for a word or statement, beside its bytes.
	wordCost = 16
	// maxRepeatedWork is the share of maxWork that unrolled loops and braces may use.
	maxRepeatedWork = 2 << 20
)

// Errors for input past a limit.
var (
	ErrTooLong    = errors.New("the command is longer than 1 MiB; put it in a script file")
	ErrTooDeep    = errors.New("the command is nested too deeply (the limit is about 100 levels); simplify it")
	ErrTooComplex = errors.New("the command expands to too much text (the limit is 48 MiB); simplify it")
)

// PackageScript is the Name of a package.json script, whichever package manager runs it.
const PackageScript = "npm run"

// Command is one program that would run.
type Command struct {
	// Name is the program without its folder, version or ".exe".
	Name string
	// File is the program's path as written, when it is a script or was run by path.
	File string
	Args []argv.Word
	// Dir is where it runs, or "" when that is unknown.
	Dir string
	// Via is the wrapper, runner or interpreter that starts it.
	Via *Command
	// InContainer is set when it runs among other files than this machine's.
	InContainer bool
	*Site
}

// Site is the place on the line where a command, with its wrappers, is written.
type Site struct {
	// Source is the command as written.
	Source string
	// ShellDir is where the shell expands its globs, which options such as git's -C don't move.
	ShellDir string
	// Stdin is the text that it is fed, or argv.Unknown.
	Stdin string
	// Reads and Overwrites are its redirections, as absolute paths where Dir is known.
	Reads, Overwrites []string
	// Captured is set when the output goes to a file, a variable or a program that may not show it.
	Captured bool
	// Env holds the NAME=value assignments for this command alone.
	Env []string
}

// Getenv returns a value that is assigned for this command alone.
func (s *Site) Getenv(name string) (value string, assigned bool) {
	for _, entry := range slices.Backward(s.Env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Line is what a command line would do.
type Line struct {
	// Commands are in the order in which they would run.
	Commands []*Command
	// SetToOne holds the variables that the line really assigns the value 1.
	SetToOne map[string]bool
}

// Setting is where a command line starts.
type Setting struct {
	Dir, Home  string
	PowerShell bool
	// OnDisk says that the folders on this machine's disk are those that the line will find.
	OnDisk bool
}

// Analyze reads a command line. It fails only on input past a limit.
func Analyze(source string, setting Setting) (Line, error) {
	if len(source) > MaxLength {
		return Line{}, ErrTooLong
	}
	if setting.PowerShell {
		source = fromPowerShell(source)
	}
	w := &walker{onDisk: setting.OnDisk, line: Line{SetToOne: map[string]bool{}}, scope: scope{values: map[string][]argv.Word{}}}
	w.setPath("PWD", argv.Resolve("", filepath.ToSlash(setting.Dir)))
	w.setPath("HOME", argv.Resolve("", filepath.ToSlash(setting.Home)))
	w.script(source, streams{stdin: argv.Unknown})
	return w.line, w.err
}
