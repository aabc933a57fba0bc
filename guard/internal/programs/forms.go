package programs

import (
	"slices"
	"strings"

	"guard/guard/internal/plan"
	"guard/guard/internal/plan/argv"
)

// match reports whether a command has one of a row's forms, and returns the operands after the form's own.
func (p *program) match(forms string, command *plan.Command) (operands []argv.Word, matches bool) {
	syntax := argv.Syntax{Options: p.options}
	reader := argv.Reader{TakesValue: syntax.TakesValue, Same: isSameVerb}
	args := command.Args
	if p.hasOneDashOptions {
		args = withTwoDashes(args)
	}
	if p.tracks != "" {
		args = slices.DeleteFunc(slices.Clone(args), func(arg argv.Word) bool { return isSameVerb(p.tracks, arg.Text) })
	}
	for form := range strings.SplitSeq(forms, ", ") {
		words := strings.Fields(form)
		end := slices.IndexFunc(words, argv.IsOption)
		if end < 0 {
			end = len(words)
		}
		isMissing := func(option string) bool { return !hasOptionOf(command.Parsed, option) }
		if slices.ContainsFunc(words[end:], isMissing) {
			continue
		}
		if rest, found := reader.CutLeading(args, words[:end]); found {
			return syntax.Parse(rest).Operands, true
		}
	}
	return nil, false
}

func isSameVerb(wanted, given string) bool {
	for choice := range strings.SplitSeq(wanted, "|") {
		isSynonym := choice == "delete" && (given == "destroy" || given == "rm" || given == "del" || given == "remove")
		if isSynonym || argv.Wildcard(choice, given) {
			return true
		}
	}
	return false
}

// hasOptionOf finds one of some options such as "--draft|--target=preview". A flag that is set to false is not given.
func hasOptionOf(parsed argv.Parsed, choices string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		name, wanted, wantsValue := strings.Cut(strings.TrimLeft(choice, "-"), "=")
		value, isGiven := parsed.Value(name)
		if isGiven && (wantsValue && argv.Wildcard(wanted, value.Text) || !wantsValue && value.Text != "false") {
			return true
		}
	}
	return false
}

func withTwoDashes(args []argv.Word) []argv.Word {
	args = slices.Clone(args)
	for i, arg := range args {
		if argv.IsOption(arg.Text) && !strings.HasPrefix(arg.Text, "--") {
			args[i].Text = "-" + arg.Text
		}
	}
	return args
}
