package policy

import (
	"cmp"
	"path"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/programs"
	"guard/guard/internal/world/repo"
)

// pattern is one entry of a rule's command list.
type pattern struct {
	// program is a name as the reader of command lines reports it.
	program string
	// file is set when the rule names a script's path, or a Python module.
	file string
	// args holds the leading words, and options that may stand anywhere.
	args []string
}

func (p pattern) matches(command *plan.Command, dir string) bool {
	if !p.matchesName(command) && !p.matchesFile(command, dir) {
		return false
	}
	leading, hasOptions := p.matchOptions(command)
	return hasOptions && startsWith(command, leading, dir)
}

// matchesName does not hold for a script that the rule names by path, since a file of that name
// in another folder is another script. A module, as in `python -m a.b`, has both a name and a file.
func (p pattern) matchesName(command *plan.Command) bool {
	base := path.Base(p.file)
	isModule := base == p.program+".py" || !strings.Contains(base, p.program)
	// On a case-blind disk, a plan has every program's name in lower case.
	isNamed := argv.Wildcard(p.program, command.Name) || strings.ToLower(p.program) == command.Name
	return (p.file == "" || isModule) && isNamed
}

func (p pattern) matchesFile(command *plan.Command, dir string) bool {
	if p.file == "" || command.File == "" {
		return false
	}
	return argv.Wildcard(path.Base(p.file), path.Base(command.File)) && samePath(p.file, dir, command.File, command.Dir)
}

// matchOptions reports whether the command has all of the pattern's options, and returns its other words.
func (p pattern) matchOptions(command *plan.Command) (leading []string, hasAll bool) {
	for i := 0; i < len(p.args); i++ {
		word := p.args[i]
		mayHaveValue := i+1 < len(p.args) && !argv.IsOption(p.args[i+1])
		switch {
		case word == "--":
		case !argv.IsOption(word):
			leading = append(leading, word)
		case mayHaveValue && hasArgument(command, word+" "+p.args[i+1]):
			// The next word is the option's value, and so may stand anywhere too.
			i++
		case !hasArgument(command, word):
			return nil, false
		}
	}
	return leading, true
}

// startsWith reports whether the command's operands begin with the leading words.
func startsWith(command *plan.Command, leading []string, dir string) bool {
	_, found := argv.Reader{
		TakesValue: func(option string) bool { return takesValue(command.Name, option) },
		Same:       func(wanted, given string) bool { return sameWord(wanted, dir, given, command.Dir) },
	}.CutLeading(command.Args, leading)
	return found
}

// takesValue knows the options that name something in every tool that has them,
// and those that pick a package manager's workspace.
func takesValue(program, option string) bool {
	switch option {
	case "--filter", "--workspace", "--prefix", "--package", "--project", "--profile",
		"--context", "--namespace", "--name", "--query", "--cwd", "--dir":
		return true
	case "-F", "-C":
		return program == "pnpm" || program == "npm" || program == "bun"
	case "-w":
		return program == "npm"
	}
	return false
}

func sameWord(wanted, policyDir, given, commandDir string) bool {
	if argv.Wildcard(wanted, given) {
		return true
	}
	isPath := strings.Contains(wanted, "/") && !strings.Contains(wanted, "*")
	return isPath && samePath(wanted, policyDir, given, commandDir)
}

// samePath compares a policy's path with a command's, each from its own folder.
func samePath(wanted, policyDir, given, commandDir string) bool {
	file := paths.Resolve(commandDir, given)
	wanted, inHome := strings.CutPrefix(wanted, "~/")
	inAnyFolder := inHome || policyDir == "" && !path.IsAbs(wanted)
	if inAnyFolder {
		if file == "" {
			file = "/" + path.Clean(given)
		}
		return argv.Wildcard("*/"+path.Clean(wanted), file)
	}
	if file == "" {
		return false
	}
	wanted = paths.Resolve(cmp.Or(policyDir, commandDir), wanted) // A path from the root needs a drive.
	if argv.Wildcard(wanted, file) {
		return true
	}
	// Following links reads the disk, so it is left for files of the same name.
	return path.Base(wanted) == path.Base(file) && repo.Real(wanted) == repo.Real(file)
}

// parsePattern reads one of a rule's commands as a reader would read it on a line,
// so that "npx wrangler deploy" in a rule also finds `pnpm exec wrangler deploy`.
func parsePattern(text string) pattern {
	program, file, args := programs.Innermost(argv.Words(strings.Fields(text)...))
	return pattern{program: program, file: file, args: argv.Texts(args)}
}
