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
	if !slices.ContainsFunc(r.compile(), func(p pattern) bool { return p.matches(command, dir) }) || rehearses(command.Args) {
		return false
	}
	given := func(wanted string) bool { return hasArgument(command.Args, wanted) }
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
	for i, word := range p.args {
		switch {
		case word.Text == "--":
		case isOption(word.Text):
			wanted := word.Text
			if i+1 < len(p.args) && !isOption(p.args[i+1].Text) && !strings.Contains(wanted, "=") {
				// "--env prod" may also be written --env=prod.
				if hasArgument(command.Args, wanted+"="+p.args[i+1].Text) && i+2 == len(p.args) {
					return startsWith(command.Args, leading)
				}
			}
			if !hasArgument(command.Args, wanted) {
				return false
			}
		default:
			leading = append(leading, word.Text)
		}
	}
	return startsWith(command.Args, leading)
}

func (p pattern) isFile(command *shell.Command, dir string) bool {
	if command.File == "" || !wildcard(path.Base(p.file), path.Base(command.File)) {
		return false
	}
	file := argv.Resolve(command.Dir, command.File)
	if dir == "" && !path.IsAbs(p.file) {
		if file == "" {
			file = "/" + path.Clean(command.File)
		}
		return wildcard("*/"+strings.TrimPrefix(path.Clean(p.file), "~/"), file)
	}
	wanted := argv.Resolve(dir, p.file)
	return file != "" && (wildcard(wanted, file) || repo.Real(wanted) == repo.Real(file))
}

func isOption(text string) bool { return len(text) > 1 && text[0] == '-' }

// startsWith reports whether the operands begin with the leading words. Which
// options take a value is not known, so a word after one is tried both ways.
// Bit n of reached says that n words can have been matched.
func startsWith(args []argv.Word, leading []string) bool {
	reached, afterOption := uint64(1), false
	for _, arg := range args {
		if reached == 0 || reached>>len(leading) != 0 {
			break
		}
		// A word such as +stable picks a toolchain.
		if isOption(arg.Text) || strings.HasPrefix(arg.Text, "+") {
			afterOption = arg.Text[0] == '-' && arg.Text != "--" && !strings.Contains(arg.Text, "=")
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
				next |= 3 << n
			case wildcard(word, arg.Text):
				next |= 2 << n
			}
		}
		reached, afterOption = next, false
	}
	return reached>>len(leading) != 0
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
	return false
}

// inBundle finds -f in -rf, and -n in -n20.
func inBundle(option, text string) bool {
	if len(option) != 2 || !isOption(text) {
		return false
	}
	for _, letter := range []byte(text[1:]) {
		if letter == option[1] {
			return true
		}
		if letter|0x20 < 'a' || letter|0x20 > 'z' {
			break
		}
	}
	return false
}

// rehearses reports whether the arguments ask for help or a dry run.
func rehearses(args []argv.Word) bool {
	for i, arg := range args {
		name, value, _ := strings.Cut(arg.Text, "=")
		switch name {
		case "--help", "-help", "--dry-run", "-dry-run", "--dryrun", "--dry_run", "--what-if", "DRY_RUN":
			if value != "false" && value != "none" && value != "0" {
				return true
			}
		case "-h", "--version":
			// With a value they name a host or a release.
			if value == "" && (i+1 == len(args) || isOption(args[i+1].Text)) {
				return true
			}
		}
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
