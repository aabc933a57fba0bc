package programs

import (
	"cmp"
	"strconv"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/plan/paths"
	"guard/guard/internal/world"
)

// builtins are the shell's own commands that touch no file. The readers know what they do to the shell.
var builtins = []program{
	{names: "cd pushd popd read mapfile getopts set unset shift exit return break continue", complete: always},
	{names: "eval trap wait", complete: always},
	{names: "test [ false hash", asks: always, complete: always},
	{names: "true", prints: nothing, asks: always, complete: always},
	{names: ":", prints: nothing, makesNoFolder: always, complete: always},
}

// printers are the programs that only print something.
var printers = []program{
	{names: "echo", prints: echoed, makesNoFolder: always, complete: always},
	{names: "printf", prints: printed, makesNoFolder: always, complete: always},
	{names: "pwd", prints: workingDir, makesNoFolder: always, complete: always},
	{names: "which", prints: programPath, asks: always, complete: always},
	{names: "realpath readlink dirname", prints: derivedPath, complete: always},
	{names: "mktemp", options: "p= tmpdir? suffix= t", prints: temporaryName, complete: always},
	{names: "sleep date", makesNoFolder: always, complete: always},
	{names: "id lsof nc ping", asks: always, complete: always},
	{names: "basename whoami uname hostname printenv nproc seq expr", complete: always},
}

func nothing(*plan.Command, world.World) string { return "" }

func workingDir(command *plan.Command, _ world.World) string { return lineOf(command.Dir) }

func inputUnlessGivenFiles(command *plan.Command, _ world.World) string {
	if len(command.Args) > 0 {
		return argv.Unknown
	}
	return command.Streams.Stdin
}

// allNames and someNames pass on a listing that comes through a pipe.
func allNames(command *plan.Command, _ world.World) string {
	if !plan.IsListing(command.Streams.Stdin) {
		return argv.Unknown
	}
	return command.Streams.Stdin
}

func someNames(command *plan.Command, _ world.World) string {
	return plan.Filtered(command.Streams.Stdin)
}

// programPath follows `which` and `command -v`. Only guard's own path is known; to run another, its name does as well.
func programPath(command *plan.Command, disk world.World) string {
	names := operands(command)
	switch {
	case len(names) != 1 || len(command.Args) > 1 && command.Args[0].Text != "-v":
		return argv.Unknown
	case names[0].Text == "guard":
		return lineOf(cmp.Or(disk.Session().Binary, "guard"))
	}
	return lineOf(names[0].Text)
}

// derivedPath follows the programs with which a script finds its own folder.
func derivedPath(command *plan.Command, disk world.World) string {
	parsed := command.Parsed
	if len(parsed.Operands) != 1 || parsed.Operands[0].Glob || !parsed.Operands[0].Known() {
		return argv.Unknown
	}
	name := parsed.Operands[0].Text
	switch {
	case command.Name == "dirname":
		return lineOf(paths.Dir(strings.TrimSuffix(name, "/")))
	case command.Name == "realpath" && len(parsed.Options) == 0, parsed.Has("f", "e", "m"):
		return lineOf(disk.Real(paths.Resolve(command.Dir, name)))
	}
	return argv.Unknown
}

// lineOf returns a text as a line of output. An empty text is one that could not be worked out.
func lineOf(text string) string {
	if text == "" {
		return argv.Unknown
	}
	return text + "\n"
}

func echoed(command *plan.Command, _ world.World) string {
	args, options := command.Args, ""
	for len(args) > 0 && isEchoOption(args[0].Text) {
		options += args[0].Text
		args = args[1:]
	}
	text := strings.Join(argv.Texts(args), " ")
	if strings.Contains(options, "e") {
		text = InterpretEscapes(text)
	}
	if strings.Contains(options, "n") {
		return text
	}
	return text + "\n"
}

func isEchoOption(text string) bool {
	return len(text) > 1 && text[0] == '-' && strings.Trim(text[1:], "neE") == ""
}

func printed(command *plan.Command, _ world.World) string {
	switch args := command.Args; {
	case len(args) == 1 && !strings.Contains(args[0].Text, "%"):
		return InterpretEscapes(args[0].Text)
	case len(args) > 1 && args[0].Text == `%s\n`:
		return strings.Join(argv.Texts(args[1:]), "\n") + "\n"
	case len(args) > 1 && args[0].Text == "%s":
		return strings.Join(argv.Texts(args[1:]), "")
	}
	return argv.Unknown
}

// InterpretEscapes reads the backslash escapes of $'…', printf and `echo -e`.
func InterpretEscapes(text string) string {
	var plain strings.Builder
	for text != "" {
		char, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			char, rest = rune(text[0]), text[1:]
		}
		plain.WriteRune(char)
		text = rest
	}
	return plain.String()
}

// temporaryName returns mktemp's path with the template's Xs left in: the name of something new in the right folder.
func temporaryName(command *plan.Command, disk world.World) string {
	parsed := command.Parsed
	template := "tmp.XXXXXXXXXX"
	if len(parsed.Operands) > 0 {
		template = parsed.Operands[0].Text
		if !parsed.Has("p", "tmpdir", "t") {
			return lineOf(paths.Resolve(command.Dir, template))
		}
	}
	short, _ := parsed.Value("p")
	long, _ := parsed.Value("tmpdir")
	exported, _ := command.Getenv("TMPDIR")
	folder := cmp.Or(short.Text, long.Text, exported, disk.Session().TempDirs[0])
	return lineOf(paths.Resolve(paths.Resolve(command.Dir, folder), template))
}
