package policy

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
	"guard/guard/internal/programs"
)

// hasArgument finds an argument that a rule names, in any of its spellings.
func hasArgument(command *plan.Command, wanted string) bool {
	switch {
	case !argv.IsOption(wanted):
		return hasValue(command.Args, wanted)
	case isGit(command, "commit", "push") && wanted != "--" && !strings.ContainsAny(wanted, "*= "):
		return hasGitOption(command, wanted)
	}
	return hasOption(command.Args, wanted) || hasEachLetter(command.Args, wanted)
}

func isGit(command *plan.Command, subcommands ...string) bool {
	return command.Name == "git" && len(command.Args) > 0 && slices.Contains(subcommands, command.Args[0].Text)
}

// hasGitOption reads both sides as git does: in a commit, -n is --no-verify, and -mnew is a message.
func hasGitOption(command *plan.Command, wanted string) bool {
	subcommand := command.Args[0].Text
	given, _ := programs.GitCall(command, subcommand)
	named, _ := programs.GitCall(programs.NewCommand(argv.Words("git", subcommand, wanted), "", command), subcommand)
	for _, option := range named.Options.Options {
		isSame := func(other argv.Option) bool { return other.Name == option.Name && other.Negated == option.Negated }
		if !slices.ContainsFunc(given.Options.Options, isSame) {
			return false
		}
	}
	return true
}

// mayHideOption reports whether an argument of unknown value could be an option, as $ARGS could.
// What follows a long option is taken for its value, unless it is a variable that may hold several words.
func mayHideOption(args []argv.Word) bool {
	previous := ""
	for _, arg := range args {
		isValue := strings.HasPrefix(previous, "--") && previous != "--" && !strings.Contains(previous, "=")
		if arg.Opaque() && !programs.IsPrintedBranch(arg.Text) && (!isValue || arg.VanishesIfEmpty()) {
			return true
		}
		previous = arg.Text
	}
	return false
}

// hasValue finds "prod" as an argument of its own, and in --env=prod.
func hasValue(args []argv.Word, wanted string) bool {
	for _, arg := range args {
		name, attached, isAttached := strings.Cut(arg.Text, "=")
		if argv.Wildcard(wanted, arg.Text) || isAttached && argv.IsOption(name) && argv.Wildcard(wanted, attached) {
			return true
		}
	}
	return false
}

// hasOption finds "--env" with any value. It finds "--env=prod" and "--env prod" in either form.
func hasOption(args []argv.Word, wanted string) bool {
	wantedName, wantedValue := wanted, ""
	separator := strings.IndexAny(wanted, "= ")
	wantsValue := separator >= 0
	if wantsValue {
		wantedName, wantedValue = wanted[:separator], wanted[separator+1:]
	}
	for i, arg := range args {
		name, _, _ := strings.Cut(arg.Text, "=")
		if !argv.Wildcard(wantedName, name) && !inBundle(wantedName, arg.Text) {
			continue
		}
		value, isGiven := optionValue(args, i)
		if !wantsValue || isGiven && argv.Wildcard(wantedValue, value) {
			return true
		}
	}
	return false
}

// optionValue returns what follows an option's "=", or else the next argument.
func optionValue(args []argv.Word, position int) (value string, isGiven bool) {
	_, value, isGiven = strings.Cut(args[position].Text, "=")
	if !isGiven && position+1 < len(args) {
		return args[position+1].Text, true
	}
	return value, isGiven
}

// hasEachLetter finds "-rf" written as -fr or as -r -f. A longer word, such as -name, is one option.
func hasEachLetter(args []argv.Word, wanted string) bool {
	const longestBundle = len("xdf")
	letters := wanted[1:]
	if len(letters) < 2 || len(letters) > longestBundle {
		return false
	}
	for _, letter := range []byte(letters) {
		if !isLetter(letter) || !hasOption(args, "-"+string(letter)) {
			return false
		}
	}
	return true
}

// inBundle finds -f in -rf, and -n in -n20.
func inBundle(option, text string) bool {
	if len(option) != len("-f") || !argv.IsOption(text) {
		return false
	}
	// A text such as "-n is documented" is some option's value.
	if letters, _, isProse := strings.Cut(text, " "); isProse && letters == option {
		return false
	}
	for _, char := range []byte(text[1:]) {
		if char == option[1] {
			return true
		}
		if !isLetter(char) {
			break
		}
	}
	return false
}

func isLetter(char byte) bool { return 'a' <= char && char <= 'z' || 'A' <= char && char <= 'Z' }
