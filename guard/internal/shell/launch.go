package shell

import (
	"slices"
	"strings"

	"guard/guard/internal/argv"
)

// launch is something that a command starts: another command, or shell source.
type launch struct {
	command *Command
	// script runs in dir, with args as $1 and onward.
	script, dir string
	args        []argv.Word
	// env holds NAME=value words.
	env []argv.Word
	// sameShell is set for `command` and `builtin`, whose cd lasts.
	sameShell   bool
	inContainer bool
}

func launches(command *Command) []launch {
	switch command.Name {
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish":
		return shellLaunches(command)
	case "pwsh", "powershell", "cmd":
		return windowsShellLaunches(command)
	case "git":
		return gitLaunches(command)
	case "docker", "podman", "docker-compose", "podman-compose", "kubectl", "sail":
		return containerLaunches(command)
	case "xargs":
		return xargsLaunches(command)
	case "find":
		return findLaunches(command)
	}
	if wrapper, found := wrapperFor(command.Name); found {
		return wrapper.launches(command)
	}
	return runnerLaunches(command)
}

// Innermost reduces a command as a policy writes it ("npx wrangler deploy",
// "python scripts/x.py") to the form in which Analyze reports every spelling of
// it. Wrappers stay: a rule about "sudo rm" is not a rule about rm.
func Innermost(words []argv.Word) (name, file string, args []argv.Word) {
	command := newCommand(words, "", &Site{Stdin: argv.Unknown})
	for {
		inner := runnerLaunches(command)
		if isShell(command.Name) {
			inner = shellLaunches(command)
		}
		if len(inner) == 0 || inner[0].command == nil || picksPackage(command) {
			return command.Name, command.File, command.Args
		}
		command = inner[0].command
	}
}

// picksPackage recognises `pnpm --filter web build`, which is about one package's script and not every one's.
func picksPackage(command *Command) bool {
	return slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make"}, command.Name) &&
		(strings.HasPrefix(command.Args[0].Text, "-") || command.Args[0].Text == "workspace")
}

func isShell(name string) bool { return name == "sh" || name == "bash" || name == "zsh" }

func (c *Command) starts(words []argv.Word, dir string) []launch {
	if len(words) == 0 {
		return nil
	}
	inner := newCommand(words, dir, c.Site)
	inner.Via = c
	return []launch{{command: inner}}
}

// startsFile is starts for an interpreter, whose first word is a path even without a slash.
func (c *Command) startsFile(words []argv.Word, dir string) []launch {
	started := c.starts(words, dir)
	if started != nil {
		started[0].command.File = words[0].Text
	}
	return started
}

// readsScript reports whether an interpreter without operands gets its script from a file, as in `sh < x.sh`.
func (c *Command) readsScript() bool {
	return len(c.Reads) == 1 && c.Stdin == argv.Unknown && c.File != c.Reads[0]
}

// dirFrom applies a program's change-directory option.
func (c *Command) dirFrom(parsed argv.Parsed, option string) string {
	dir := c.Dir
	for _, value := range parsed.Values(option) {
		if value.Text != "" {
			dir = argv.Resolve(dir, value.Text)
		}
	}
	return dir
}

func shellLaunches(command *Command) []launch {
	args := command.Args
	for len(args) > 0 && strings.HasPrefix(args[0].Text, "+") && args[0].Text != "+o" {
		args = args[1:]
	}
	parsed := argv.Syntax{Options: "o= O= rcfile= init-file= c,command n,noexec", Leading: true}.Parse(args)
	operands := parsed.Operands
	switch {
	case parsed.Has("noexec", "help", "version"):
		return nil
	case parsed.Has("command"):
		if len(operands) == 0 {
			return nil
		}
		return []launch{{script: operands[0].Text, dir: command.Dir, args: operands[min(2, len(operands)):]}}
	case len(operands) == 0 && command.readsScript():
		return command.startsFile(argv.Words(command.Reads[0]), command.Dir)
	case len(operands) == 0 || parsed.Has("s"):
		return []launch{{script: command.Stdin, dir: command.Dir, args: operands}}
	case operands[0].Text == "-" || operands[0].Text == "/dev/stdin":
		return []launch{{script: command.Stdin, dir: command.Dir, args: operands[1:]}}
	}
	return command.startsFile(operands, command.Dir)
}

func windowsShellLaunches(command *Command) []launch {
	for i, word := range command.Args {
		if slices.Contains([]string{"-c", "-command", "/c", "//c"}, strings.ToLower(word.Text)) {
			return []launch{{script: fromPowerShell(strings.Join(argv.Texts(command.Args[i+1:]), " ")), dir: command.Dir}}
		}
	}
	return nil
}

func xargsLaunches(command *Command) []launch {
	parsed := argv.Syntax{Leading: true, Abbreviated: true, Options: "0,null a,arg-file= d,delimiter= E= e,eof? I= J= i,replace? " +
		"L,max-lines= l? n,max-args= P,max-procs= R= S= s,max-chars= p,interactive r,no-run-if-empty"}.Parse(command.Args)
	if len(parsed.Operands) == 0 || parsed.Has("help", "version") {
		return nil
	}
	input := unknownValue()
	splitsPlainly := !parsed.Has("null", "delimiter") && !strings.ContainsAny(command.Stdin, `'"\`) || command.Stdin == ChangedFiles
	if len(command.Stdin) <= maxBraceText && splitsPlainly && !parsed.Has("arg-file") {
		input = argv.Words(strings.Fields(command.Stdin)...)
	}
	for _, option := range []string{"I", "J", "replace"} {
		if placeholder, found := parsed.Value(option); found {
			if placeholder.Text == "" {
				placeholder.Text = "{}"
			}
			if len(input) != 1 || len(input[0].Text) > maxBraceResults {
				input = unknownValue()
			}
			return command.starts(replaced(parsed.Operands, placeholder.Text, input[0].Text), command.Dir)
		}
	}
	return command.starts(slices.Concat(parsed.Operands, input), command.Dir)
}

func findLaunches(command *Command) []launch {
	var started []launch
	for args := command.Args; len(args) > 0; args = args[1:] {
		action := args[0].Text
		if action != "-exec" && action != "-execdir" {
			continue
		}
		end := slices.IndexFunc(args, func(word argv.Word) bool { return word.Text == ";" || word.Text == "+" })
		if end < 0 {
			break
		}
		dir := command.Dir
		if action == "-execdir" {
			dir = ""
		}
		started = append(started, command.starts(replaced(args[1:end], "{}", argv.Unknown), dir)...)
		args = args[end:]
	}
	return started
}

func replaced(words []argv.Word, placeholder, value string) []argv.Word {
	words = slices.Clone(words)
	for i := range words {
		if len(words[i].Text) > maxBraceText {
			value = argv.Unknown
		}
		words[i].Text = strings.ReplaceAll(words[i].Text, placeholder, value)
	}
	return words
}
