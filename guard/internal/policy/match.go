package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/guard/internal/argv"
	"guard/guard/internal/repo"
	"guard/guard/internal/shell"
)

// maxPatternWords is what the bit set in startsWith can hold.
const maxPatternWords = 32

// pattern is one entry of a rule's command list.
type pattern struct {
	// program is a name as shell.Analyze reports it, and file a script's path.
	program, file string
	// args holds the leading words, and options that may stand anywhere.
	args []argv.Word
}

func (r *Rule) compile() []pattern {
	if r.patterns == nil {
		for _, command := range r.Commands {
			program, file, args := shell.Innermost(argv.Words(strings.Fields(command)...))
			r.patterns = append(r.patterns, pattern{program, file, args})
		}
	}
	return r.patterns
}

// Matches reports whether a declared rule is about this command. Script paths
// start from dir, or from any folder when dir is empty.
func (r *Rule) Matches(command *shell.Command, dir string) bool {
	if !slices.ContainsFunc(r.compile(), func(p pattern) bool { return p.matches(command, dir) }) || rehearses(command.Args) || rehearses(argv.Words(command.Env...)) {
		return false
	}
	if r.onlyPrinted && command.Captured {
		return false
	}
	given := func(wanted string) bool {
		return hasArgument(command.Args, wanted) ||
			!isOption(wanted) && strings.Contains(wanted, "=") && hasArgument(argv.Words(command.Env...), wanted)
	}
	if len(r.Without) > 0 && (slices.ContainsFunc(r.Without, given) || slices.ContainsFunc(command.Args, argv.Word.Opaque)) {
		return false
	}
	if len(r.With) > 0 && !slices.ContainsFunc(r.With, given) {
		return false
	}
	if r.matches == "" {
		return true
	}
	if r.compiled == nil {
		r.compiled = regexp.MustCompile(r.matches)
	}
	return r.compiled.MatchString(command.Stdin) || slices.ContainsFunc(command.Reads, r.compiled.MatchString) ||
		slices.ContainsFunc(command.Args, func(word argv.Word) bool { return r.compiled.MatchString(word.Text) })
}

func (p pattern) matches(command *shell.Command, dir string) bool {
	// A module, as in `python -m a.b`, has both a name and a file.
	byName := p.file == "" || !strings.Contains(path.Base(p.file), p.program) || path.Base(p.file) == p.program+".py"
	named := byName && wildcard(p.program, command.Name)
	if !named && (p.file == "" || !p.isFile(command, dir)) {
		return false
	}
	var leading []string
	for i := 0; i < len(p.args); i++ {
		switch word := p.args[i].Text; {
		case word == "--":
		case !isOption(word):
			leading = append(leading, word)
		case i+1 < len(p.args) && !isOption(p.args[i+1].Text) && hasArgument(command.Args, word+" "+p.args[i+1].Text):
			// The next word is the option's value, and so may stand anywhere too.
			i++
		case !hasArgument(command.Args, word):
			return false
		}
	}
	return startsWith(command, leading, func(wanted, given string) bool {
		return wildcard(wanted, given) || strings.Contains(wanted, "/") && !strings.Contains(wanted, "*") && samePath(wanted, dir, given, command.Dir)
	})
}

func (p pattern) isFile(command *shell.Command, dir string) bool {
	return command.File != "" && wildcard(path.Base(p.file), path.Base(command.File)) && samePath(p.file, dir, command.File, command.Dir)
}

// samePath compares a policy's path with a command's, each from its own folder.
func samePath(wanted, policyDir, given, commandDir string) bool {
	file := argv.Resolve(commandDir, given)
	if below, inHome := strings.CutPrefix(wanted, "~/"); inHome || policyDir == "" && !path.IsAbs(wanted) {
		if file == "" {
			file = "/" + path.Clean(given)
		}
		return wildcard("*/"+path.Clean(below), file)
	}
	wanted = argv.Resolve(policyDir, wanted)
	return file != "" && (wildcard(wanted, file) || path.Base(wanted) == path.Base(file) && repo.Real(wanted) == repo.Real(file))
}

func isOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// startsWith reports whether the operands begin with the leading words. Which
// options take a value is not known, so a word after one is tried both ways.
// Bit n of reached says that n words can have been matched.
func startsWith(command *shell.Command, leading []string, same func(wanted, given string) bool) bool {
	args, reached, afterOption := command.Args, uint64(1), false
	for i, arg := range args {
		if reached == 0 || reached>>len(leading) != 0 {
			break
		}
		// A word such as +stable picks a toolchain.
		if isOption(arg.Text) || strings.HasPrefix(arg.Text, "+") {
			afterOption = arg.Text[0] == '-' && arg.Text != "--" && !strings.Contains(arg.Text, "=")
			continue
		}
		if afterOption && takesValue(command.Name, args[i-1].Text) {
			afterOption = false
			continue
		}
		var next uint64
		if afterOption {
			next = reached
		}
		for n, word := range leading {
			switch {
			case reached&(1<<n) == 0:
			case word == "**":
				// It takes this word, or none and leaves it to the next.
				next, reached = next|3<<n, reached|2<<n
			case same(word, arg.Text):
				next |= 2 << n
			}
		}
		reached, afterOption = next, false
	}
	return reached>>len(leading) != 0
}

// takesValue knows the options that name something in every tool that has them, and those that pick a package manager's workspace.
func takesValue(program, option string) bool {
	switch option {
	case "--filter", "--workspace", "--prefix", "--package", "--project", "--profile", "--context", "--namespace", "--name", "--query", "--cwd", "--dir":
		return true
	case "-F", "-C":
		return program == "pnpm" || program == "npm" || program == "bun"
	case "-w":
		return program == "npm"
	}
	return false
}

// hasArgument finds one entry of with or without, in any of its spellings.
func hasArgument(args []argv.Word, wanted string) bool {
	name, value, hasValue := wanted, "", false
	if cut := strings.IndexAny(wanted, "= "); cut > 0 && isOption(wanted) {
		name, value, hasValue = wanted[:cut], wanted[cut+1:], true
	}
	for i, arg := range args {
		given, attached, isAttached := strings.Cut(arg.Text, "=")
		switch {
		case !isOption(wanted):
			if wildcard(wanted, arg.Text) || isAttached && isOption(given) && wildcard(wanted, attached) {
				return true
			}
		case !wildcard(name, given) && !inBundle(name, arg.Text):
		case !hasValue, isAttached && wildcard(value, attached), !isAttached && i+1 < len(args) && wildcard(value, args[i+1].Text):
			return true
		}
	}
	// -rf may also be written -fr or -r -f.
	const longestBundle = len("-xdf")
	if len(wanted) < len("-rf") || len(wanted) > longestBundle || wanted[0] != '-' || strings.ContainsFunc(wanted[1:], isNoLetter) {
		return false
	}
	return !strings.ContainsFunc(wanted[1:], func(letter rune) bool { return !hasArgument(args, "-"+string(letter)) })
}

func isNoLetter(char rune) bool { return char|0x20 < 'a' || char|0x20 > 'z' }

// inBundle finds -f in -rf, and -n in -n20.
func inBundle(option, text string) bool {
	if len(option) != 2 || !isOption(text) {
		return false
	}
	for _, letter := range []byte(text[1:]) {
		if letter == option[1] {
			return true
		}
		if isNoLetter(rune(letter)) {
			break
		}
	}
	return false
}

// rehearses reports whether the arguments ask for help or a dry run.
func rehearses(args []argv.Word) bool {
	for i, arg := range args {
		name, value, _ := strings.Cut(arg.Text, "=")
		switch {
		case isRehearsalFlag(name) || name == "DRY_RUN":
			if value == "" && i+1 < len(args) && args[i+1].Text == "false" {
				continue
			}
			if arg.Text != "DRY_RUN=" && value != "false" && value != "none" && value != "0" {
				return true
			}
		case name == "-h" || name == "--version":
			// With a value they name a host or a release.
			if value == "" && (i+1 == len(args) || isOption(args[i+1].Text)) {
				return true
			}
		}
	}
	return false
}

func isRehearsalFlag(text string) bool {
	switch text {
	case "--help", "-help", "--dry-run", "-dry-run", "--dryrun", "--dry_run", "--dry", "--what-if", "--pretend":
		return true
	}
	return false
}

// wildcard matches text against a pattern in which * is any run of characters.
func wildcard(pattern, text string) bool {
	first, rest, starred := strings.Cut(pattern, "*")
	if !starred {
		return pattern == text
	}
	text, found := strings.CutPrefix(text, first)
	for found {
		var piece string
		if piece, rest, starred = strings.Cut(rest, "*"); !starred {
			return strings.HasSuffix(text, piece)
		}
		_, text, found = strings.Cut(text, piece)
	}
	return false
}
